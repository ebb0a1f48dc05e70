/* A statement that has a name which may hold a source passes that on to each other name in it that
 * can change. It ends at a semicolon outside all brackets, so it includes any blocks before it. */
#include "generate/source/flow.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct word {
    const char *text;
    int statement;
    bool is_called; /* and not being declared */
    bool carries;
};

static size_t read_words(const struct snippet *code, struct word **words, struct arena *arena) {
    size_t count = 0;
    int statement = 0, depth = 0;
    bool may_declare = false;
    for (struct token token = token_start(code), next; token_next(&token);) {
        const bool is_name = isalpha((unsigned char)*token.start) || *token.start == '_';
        next = token;
        token_next(&next);
        if (is_name)
            *PUSH(*words, count) = (struct word){arena_own(arena, token_copy(&token)), statement,
                                                 token_is(&next, "(") && !may_declare, false};
        may_declare = is_name || strchr("&>,", *token.start);
        depth += token_nesting(&token);
        statement +=
            !depth && *token.start == ';' && !token_is(&next, "else") && !token_is(&next, "while");
    }
    arena_own(arena, *words);
    return count;
}

static bool is_variable(const struct word *words, size_t count, const char *name) {
    static const char keywords[] = "auto bool const double else float if int long unsigned";
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= !words[i].is_called && text_equal(words[i].text, name);
    return found && !text_has_word(keywords, name);
}

bool flow_may_carry(const struct snippet *first, const struct snippet *second,
                    const struct macro_set *macros,
                    enum name_kind (*kind_of)(const void *context, const char *name),
                    const void *context) {
    struct arena arena = {0};
    struct uses uses = {0};
    struct word *words = NULL;
    const struct snippet code = {
        .text =
            arena_own(&arena, text_format("%s\n%s", first->text ? first->text : "", second->text))};
    const size_t count = read_words(&code, &words, &arena);
    uses_add(&uses, &code, macros, &arena);
    bool carries = uses_may_have(&uses, "#"); /* a macro may hide anything */
    for (size_t i = 0; i < count; i++)
        words[i].carries = kind_of(context, words[i].text) == NAME_SOURCE;
    for (bool spread = true; spread && !carries;) {
        spread = false;
        for (const struct word *from = words; from < words + count; from++)
            for (struct word *to = words; from->carries && to < words + count; to++) {
                if (to->carries ||
                    (to->statement != from->statement && !text_equal(to->text, from->text)))
                    continue;
                const enum name_kind kind = kind_of(context, to->text);
                carries |= kind == NAME_TARGET || text_has_word("return goto", to->text);
                to->carries = kind != NAME_FIXED && is_variable(words, count, to->text);
                spread |= to->carries;
            }
    }
    arena_free(&arena);
    return carries;
}
