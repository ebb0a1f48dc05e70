#include "generate/source/uses.h"

#include <stdlib.h>
#include <string.h>

#include "generate/source/lexer.h"
#include "generate/source/macros.h"

static const char LONG_DEFINE[] = "--define-macro=";

struct token token_start(const struct snippet *code) {
    const char *text = code->text ? code->text : "";
    return (struct token){text, text, MAX(code->line, 1), false};
}

bool token_next(struct token *token) {
    const char *last = token->start, *next = scan_skip_space(token->end);
    token->is_member = (token->end > last && *last == '.') || text_starts_with(last, "->");
    for (; last < next; last++)
        token->line += *last == '\n';
    token->start = next;
    token->end = !*next ? next : text_starts_with(next, "->") ? next + 2 : scan_token_end(next);
    return *next;
}

bool token_is(const struct token *token, const char *text) {
    return (size_t)(token->end - token->start) == strlen(text) &&
           text_starts_with(token->start, text);
}

bool token_next_is(struct token *token, const char *text) {
    return token_next(token) && token_is(token, text);
}

int token_nesting(const struct token *token) {
    return (strchr("({[", *token->start) != NULL) - (strchr(")}]", *token->start) != NULL);
}

char *token_copy(const struct token *token) {
    return mem_copy(token->start, (size_t)(token->end - token->start));
}

static void find_defines(const char *text, struct macro_set *set, struct arena *arena) {
    for (struct line line = {.next = text ? text : ""}; scan_line(&line);) {
        if (!line_is(&line, "define"))
            continue;
        const char *start = line.operand;
        while ((line.in_comment || line.start[MAX(line.length, 1) - 1] == '\\') && *line.next)
            scan_line(&line);
        *PUSH(set->items, set->count) =
            arena_own(arena, mem_copy(start, (size_t)(line.next - start)));
    }
}

struct macro_set macro_set_of(const struct job *job, const char *included,
                              bool (*is_macro)(const struct job *, const char *parameter),
                              struct arena *arena) {
    struct macro_set set = {0};
    struct text given = {0};
    for (const struct axis *axis = job->space.axes; axis < job->space.axes + job->space.count;
         axis++)
        for (size_t i = 0; is_macro(job, axis->name) && i < axis->count; i++)
            if (axis->values[i].text)
                *PUSH(set.items, set.count) =
                    arena_own(arena, text_format("%s %s", axis->name, axis->values[i].text));
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (macros_is_flag(*flag))
            macros_add_flag(*flag, &given);
        else if (text_starts_with(*flag, LONG_DEFINE))
            *PUSH(set.items, set.count) = *flag + strlen(LONG_DEFINE);
    find_defines(given.data, &set, arena);
    find_defines(included, &set, arena);
    for (size_t i = 0; i < job->key_count; i++)
        find_defines(job->keys[i].value.text, &set, arena);
    text_free(&given);
    arena_own(arena, set.items);
    return set;
}

static struct use *find(const struct uses *uses, const struct token *token) {
    for (struct use *use = uses->items; use < uses->items + uses->count; use++)
        if (token_is(token, use->token))
            return use;
    return NULL;
}

static void add_tokens(struct uses *uses, struct snippet code, bool is_own, struct arena *arena) {
    for (struct token token = token_start(&code); token_next(&token);) {
        struct use *use = find(uses, &token);
        if (!use) {
            use = PUSH(uses->items, uses->count);
            use->token = arena_own(arena, token_copy(&token));
        }
        use->line = use->line || !is_own || token.is_member ? use->line : token.line;
        uses->pastes |= token_is(&token, "##");
    }
}

void uses_add(struct uses *uses, const struct snippet *code, const struct macro_set *macros,
              struct arena *arena) {
    struct uses all = {.pastes = uses->pastes};
    for (size_t i = 0; i < uses->count; i++)
        *PUSH(all.items, all.count) = uses->items[i];
    add_tokens(&all, *code, true, arena);
    add_tokens(&all, (struct snippet){.text = code->expanded}, false, arena);
    for (size_t known = 0; known < all.count;) {
        known = all.count;
        for (size_t i = 0; i < macros->count; i++) {
            char *name = mem_copy(macros->items[i], scan_word_length(macros->items[i]));
            if (uses_may_have(&all, name)) {
                add_tokens(&all, (struct snippet){.text = "#"}, false, arena);
                add_tokens(&all, (struct snippet){.text = macros->items[i]}, false, arena);
            }
            free(name);
        }
    }
    arena_own(arena, all.items);
    *uses = all;
}

bool uses_may_have(const struct uses *uses, const char *token) {
    for (size_t i = 0; i < uses->count; i++)
        if ((uses->pastes ? text_starts_with : text_equal)(token, uses->items[i].token))
            return true;
    return false;
}

bool uses_has_any(const struct uses *uses, const char *const *tokens) {
    while (*tokens && !uses_may_have(uses, *tokens))
        tokens++;
    return *tokens;
}

int uses_line(const struct uses *uses, const char *name) {
    const struct use *use = find(uses, &(struct token){.start = name, .end = strchr(name, '\0')});
    return use ? use->line : 0;
}

bool code_copies(const struct snippet *code, const char *target, const char *value) {
    for (struct token token = token_start(code); token_next(&token);) {
        struct token next = token;
        if (!token_is(&token, target) || !token_next_is(&next, "="))
            continue;
        if (token_next_is(&next, "(")) {
            while (token_next(&next) && !token_is(&next, ")"))
                continue;
            token_next(&next);
        }
        if (token_is(&next, value) && token_next_is(&next, ";"))
            return true;
    }
    return false;
}

const char **token_operands(const struct token *token, size_t *count, struct arena *arena) {
    struct token at = *token;
    const char **operands = NULL;
    struct text operand = {0};
    *count = 0;
    if (token->is_member || !token_next_is(&at, "("))
        return NULL;
    for (int depth = 1; depth > 0 && token_next(&at);) {
        depth += token_is(&at, "(") - token_is(&at, ")");
        if (depth > 1 || (depth == 1 && !token_is(&at, ",")))
            text_append(&operand, at.start, (size_t)(at.end - at.start));
        else if (operand.length)
            *PUSH(operands, *count) = arena_own(arena, text_take(&operand));
    }
    text_free(&operand);
    return operands ? arena_own(arena, operands) : arena_alloc(arena, 1, sizeof *operands);
}
