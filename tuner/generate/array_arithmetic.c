/* How an array script's arithmetic is compiled. It depends on `fast_math` alone, and is the same
 * in every pass, variant and reference. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/array.h"
#include "generate/scan.h"

bool arithmetic_is_fast(const struct job *job) {
    return text_equal(job_key(job, "fast_math")->text, "true");
}

static bool has_option(const struct job *job, const char *option) {
    bool found = false;
    for (const char **flag = job->flags; flag && *flag; flag++)
        found |= text_starts_with(*flag + strspn(*flag, "-"), option);
    return found;
}

/* Unless the script has that option itself. */
static void add_flag(struct job *job, const char *option, const char *flag) {
    size_t count = 0;
    if (has_option(job, option))
        return;
    while (job->flags && job->flags[count])
        count++;
    const char **flags = arena_alloc(&job->arena, count + 2, sizeof *flags);
    for (size_t i = 0; i < count; i++)
        flags[i] = job->flags[i];
    flags[count] = flag;
    job->flags = flags;
}

/* The compiler would fuse `x * scale - t_max` in the body, but not the `x * scale` whose largest
 * value t_max is, and their difference would then not be 0. */
void arithmetic_add_flags(struct job *job) {
    add_flag(job, "fmad", "--fmad=false");
    if (arithmetic_is_fast(job))
        add_flag(job, "prec-div", "--prec-div=false");
}

void arithmetic_describe(const struct job *job, struct scope *program) {
    if (!arithmetic_is_fast(job))
        return;
    scope_flag(program, "fast_math", true);
    scope_flag(program, "uses_exp2", true);
}

static bool is_same_along_rows(const struct job *job, const char *name) {
    const unsigned row = job->along ? job->along : (all_dims(job) + 1) / 2; /* or the last dim */
    bool same = false;
    for (size_t d = 0; d < job->rank; d++)
        same |= text_equal(name, job->dims[d]);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        same |= text_equal(name, a->name) && !(argument_dims(a) & row);
    for (const struct total *t = job->totals; t < job->totals + job->total_count; t++)
        same |= !t->running && total_gives(t, name);
    return same;
}

enum dependence { CONSTANT, OF_ROW, OF_ELEMENT };

/* Reads a name, a call, a bracket or any other token, and says what its value may depend on. */
static enum dependence read_operand(const struct job *job, const char **cursor) {
    enum dependence dependence = CONSTANT;
    const char *at = *cursor;
    for (int depth = 0, is_called = true; *at && (depth > 0 || is_called);) {
        *cursor = scan_token_end(at);
        const bool is_name = isalpha((unsigned char)*at) || *at == '_';
        char *token = mem_copy(at, (size_t)(*cursor - at));
        depth += (*at == '(') - (*at == ')');
        at = scan_skip_space(*cursor);
        is_called = is_name && *at == '(';
        if (is_name && !is_called)
            dependence = MAX(dependence, is_same_along_rows(job, token) ? OF_ROW : OF_ELEMENT);
        free(token);
    }
    return dependence;
}

static bool goes_on(const char *next) {
    return (*next && strchr("([{.", *next)) || text_starts_with(next, "->") ||
           text_starts_with(next, "::") || text_starts_with(next, "++") ||
           text_starts_with(next, "--");
}

/* Where the dividend is the same along the row too, the compiler divides once anyway. */
static bool mark_divisors(const struct job *job, const char *at, const char *stop,
                          struct text *out) {
    bool found = false, divides = false;
    for (enum dependence dividend = CONSTANT; at < stop;) {
        const char *start = MIN(scan_skip_space(at), stop), *end = start;
        text_append(out, at, (size_t)(start - at));
        if (start == stop)
            break;
        const enum dependence operand = read_operand(job, &end);
        const bool marks = divides && dividend == OF_ELEMENT && operand == OF_ROW &&
                           !goes_on(scan_skip_space(end));
        const char *head = scan_token_end(start); /* then a call has its bracket */
        const char *inside = *start == '(' || head == end ? head : scan_skip_space(head) + 1;
        text_addf(out, "%s%.*s", marks ? "gt::shared(" : "", (int)(inside - start), start);
        found |= mark_divisors(job, inside, end, out) || marks;
        text_add(out, marks ? ", gt_at.gt_haste)" : "");
        divides = *start == '/';
        dividend = strchr("+-=;,?:<>&|", *start) ? CONSTANT : MAX(dividend, operand);
        at = end;
    }
    return found;
}

/* A mark changes no value, so one that is left out costs only time. Only plain code gets any: a
 * doubtful quotient must reach no loop, table or function of the script's, a macro might not expand
 * to one operand, a local class cannot see the element, and flags may change the division. */
static bool can_mark(const struct job *job, const struct snippet *code) {
    static const char *const obstacles[] = {"#", "[", "struct", "class", "constexpr", "decltype"};
    static const char *const options[] = {"pre-include", "use_fast_math", "ftz", "prec-div=true"};
    bool can = code->text && !job_key(job, "helpers")->text && code_takes_any_value(job) &&
               (arithmetic_is_fast(job) || !has_option(job, "prec-div"));
    for (size_t i = 0; i < LENGTH(options); i++)
        can &= !has_option(job, options[i]);
    for (const struct keyed *key = job->keys; key < job->keys + job->key_count; key++)
        for (size_t i = 0; i < LENGTH(obstacles); i++)
            can &= !key->value.expanded && !scan_mentions(key->value.reach, obstacles[i]) &&
                   !scan_mentions(code->reach, obstacles[i]);
    return can;
}

static bool mark(const struct job *job, const struct snippet *code, struct text *marked) {
    return can_mark(job, code) && mark_divisors(job, code->text, strchr(code->text, '\0'), marked);
}

bool arithmetic_hastens(const struct job *job) {
    struct text marked = {0};
    const bool hastens = !arithmetic_is_fast(job) && (mark(job, job_key(job, "body"), &marked) ||
                                                      mark(job, job_key(job, "before"), &marked));
    text_free(&marked);
    return hastens;
}

struct snippet arithmetic_mark(const struct job *job, struct snippet code, struct arena *arena,
                               struct scope *program) {
    struct text marked = {0};
    if (mark(job, &code, &marked)) {
        code.text = arena_own(arena, text_take(&marked));
        scope_flag(program, "divides", true);
    }
    text_free(&marked);
    return code;
}
