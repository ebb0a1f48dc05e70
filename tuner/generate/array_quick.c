/* `fast_math`: where every output per element is rounded to 16 bits, the last few bits of a float
 * are lost anyway, so some functions and most divisions take shorter ways. It is done in the
 * source, and not by flags, so that an exported header runs the same code. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/array.h"
#include "generate/scan.h"

static bool is_fast(const struct job *job) {
    const char *given = job_key(job, "fast_math")->text;
    bool narrow = array_writes(job, true);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (role_is_written(a->role) && argument_is_whole(job, a))
            narrow &= type_is_float(a->type) && a->type->bytes == 2;
    return given ? text_equal(given, "true") : narrow;
}

static bool minds_last_bit(const char *code) {
    static const char *const parts[] = {"floor",     "ceil", "trunc", "round",    "rint",
                                        "nearbyint", "mod",  "rem",   "__float2", "constexpr",
                                        "static",    "<",    ">",     "==",       "!="};
    static const char *const words[] = {"bool", "char",   "short",   "int",
                                        "long", "signed", "unsigned"};
    bool minds = false;
    for (size_t i = 0; i < LENGTH(parts); i++)
        minds |= strstr(code, parts[i]) != NULL;
    for (size_t i = 0; i < LENGTH(words); i++)
        minds |= text_has_word(code, words[i]);
    for (const char *at = code; (at = strstr(at, "_t")); at++)
        minds |= !text_is_word_char(at[2]);
    return minds;
}

/* A quotient that should be whole may come out a hair less, which matters to code that rounds or
 * compares, or has integers. A constant cannot be worked out by the hardware at all. */
static bool needs_exact_quotients(const struct job *job) {
    char *indirect = indirect_code(job);
    bool needs = *indirect; /* a macro may do any of that, or be no whole operand */
    free(indirect);
    for (const struct keyed *key = job->keys; key < job->keys + job->key_count; key++)
        needs |= key->value.expanded ||
                 (!text_starts_with(key->key, "combine of ") && minds_last_bit(key->value.text));
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        needs |= role_is_written(a->role) && !type_is_float(a->type);
    for (size_t i = 0; i < job->total_count; i++)
        needs |= job->totals[i].type && !type_is_float(job->totals[i].type);
    for (size_t i = 0; i < job->alias_count; i++)
        needs |= !type_is_float(job->aliases[i].type);
    return needs;
}

static const char *bracket_end(const char *at) {
    int depth = 0;
    do {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at = scan_token_end(at);
    } while (depth > 0 && *(at = scan_skip_space(at)));
    return at;
}

/* Of a name or a bracket, with any calls, indices and members after it. NULL for all else. */
static const char *operand_end(const char *at) {
    if (*at != '(' && *at != '_' && !isalpha((unsigned char)*at))
        return NULL;
    const bool bracketed = *at == '(';
    const char *end = bracketed ? bracket_end(at) : scan_token_end(at),
               *next = scan_skip_space(end);
    if (bracketed && *next && strchr("(-+*!~.", *next)) { /* a cast? */
        const char *inside = scan_skip_space(at + 1);
        while (text_is_word_char(*inside))
            inside = scan_skip_space(scan_token_end(inside));
        if (inside + 1 == end)
            return NULL;
    }
    for (; *next == '(' || *next == '[' || *next == '.'; next = scan_skip_space(end))
        end = *next == '.' ? scan_token_end(scan_skip_space(next + 1)) : bracket_end(next);
    const bool goes_on = text_is_word_char(*next) || *next == '{' ||
                         (*next && strchr(":+-", *next) && next[1] == *next);
    return goes_on ? NULL : end;
}

/* Turns `/ x` into `/ gt::divisor(x)`. True if there was one. */
static bool mark_divisors(const char *at, const char *stop, struct text *out) {
    bool found = false;
    for (bool divides = false; at < stop;) {
        const char *start = MIN(scan_skip_space(at), stop),
                   *operand = divides ? operand_end(start) : NULL;
        const char *end = operand ? operand : start < stop ? scan_token_end(start) : stop;
        text_append(out, at, (size_t)(start - at));
        if (operand) {
            const bool bracketed = *start == '(' && bracket_end(start) == end;
            text_add(out, bracketed ? "gt::divisor" : "gt::divisor(");
            mark_divisors(start, end, out);
            text_add(out, bracketed ? "" : ")");
        } else {
            text_append(out, start, (size_t)(end - start));
        }
        found |= operand != NULL;
        divides = *start == '/' && end == start + 1;
        at = end;
    }
    return found;
}

void array_describe_code(const struct job *job, const struct emission *emission,
                         struct scope *scope) {
    static const char *const functions[][2] = {{"expf", "uses_expf"}, {"erff", "uses_erff"}};
    const bool fast = !emission->of_reference && is_fast(job),
               marks = fast && !needs_exact_quotients(job);
    const bool other = emission->of_reference && job->reference_source.text;
    struct snippet codes[] = {*job_key(job, "before"),
                              other ? job->reference_source : *job_key(job, "body")};
    struct text marked[2] = {0};
    for (size_t i = 0; marks && i < LENGTH(codes); i++)
        if (codes[i].text &&
            mark_divisors(codes[i].text, strchr(codes[i].text, '\0'), &marked[i])) {
            codes[i].text = marked[i].data;
            scope_flag(scope, "divides", true);
        }
    set_snippet(scope, "before", &codes[0], "", emission->purpose);
    describe_body(&codes[1], emission->purpose, scope);
    text_free(&marked[0]);
    text_free(&marked[1]);
    for (size_t i = 0; fast && i < LENGTH(functions); i++)
        if (code_names(job, functions[i][0])) {
            scope_set(scope_append(scope, "quick_functions"), "function", "%s", functions[i][0]);
            scope_flag(scope, functions[i][1], true);
            scope_flag(scope, "uses_expf", true);
        }
}
