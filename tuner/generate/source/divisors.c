#include "generate/source/divisors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/source/lexer.h"

enum dependence { CONSTANT, OF_ROW, OF_ELEMENT };

/* Reads a name, a call, a bracket or any other token, and says what its value may depend on. */
static enum dependence read_operand(const struct marking *marking, const char **cursor) {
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
            dependence =
                MAX(dependence, marking->is_shared(marking->context, token) ? OF_ROW : OF_ELEMENT);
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
static bool mark_divisors(const struct marking *marking, const char *at, const char *stop,
                          struct text *out) {
    bool found = false, divides = false;
    for (enum dependence dividend = CONSTANT; at < stop;) {
        const char *start = MIN(scan_skip_space(at), stop), *end = start;
        text_append(out, at, (size_t)(start - at));
        if (start == stop)
            break;
        const enum dependence operand = read_operand(marking, &end);
        const bool marks = divides && dividend == OF_ELEMENT && operand == OF_ROW &&
                           !goes_on(scan_skip_space(end));
        const char *head = scan_token_end(start); /* then a call has its bracket */
        const char *inside = *start == '(' || head == end ? head : scan_skip_space(head) + 1;
        text_addf(out, "%s%.*s", marks ? marking->before : "", (int)(inside - start), start);
        found |= mark_divisors(marking, inside, end, out) || marks;
        text_add(out, marks ? marking->after : "");
        divides = *start == '/';
        dividend = strchr("+-=;,?:<>&|", *start) ? CONSTANT : MAX(dividend, operand);
        at = end;
    }
    return found;
}

bool divisors_mark(struct snippet *code, const struct marking *marking, struct arena *arena) {
    struct text marked = {0};
    const bool found =
        code->text && mark_divisors(marking, code->text, strchr(code->text, '\0'), &marked);
    if (found)
        code->text = arena_own(arena, text_take(&marked));
    text_free(&marked);
    return found;
}
