#include "generate/source/steering.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/source/lexer.h"

struct loops {
    struct loop {
        struct token counter;
        const char *end;
    } * items;
    size_t count;
};

static const char *statement_end(struct token token) {
    for (int depth = 0; token_next(&token);)
        if (!(depth += token_nesting(&token)) && strchr(";}", *token.start))
            break;
    return token.end;
}

static bool is_counter(const struct token *token, const struct loops *loops) {
    char *name = token_copy(token);
    bool counts = false;
    for (size_t i = 0; i < loops->count; i++)
        counts |= token->start < loops->items[i].end && token_is(&loops->items[i].counter, name);
    free(name);
    return counts;
}

static bool is_step(const char *at) {
    return text_starts_with(at, "++") || text_starts_with(at, "--");
}

static bool changes_counter(struct token token, const struct loops *loops) {
    if (is_step(token.start)) {
        token.end++;
        return token_next(&token) && is_counter(&token, loops);
    }
    const char *next = scan_skip_space(token.end);
    const size_t sign = strspn(next, "+-*/%&|^<>");
    const bool is_assigned =
        next[sign] == '=' && next[sign + 1] != '=' && !(sign == 1 && strchr("<>", *next));
    return (is_assigned || is_step(next)) && is_counter(&token, loops);
}

/* Moves on to the expression's end, unless it has a name other than a counter's. */
static bool is_counted(struct token *token, const char *end, const struct loops *loops) {
    for (int depth = 0; token_next(token) && (depth || !token_is(token, end));) {
        if ((depth += token_nesting(token)) < 0)
            break;
        if (text_is_word_char(*token->start) && !isdigit((unsigned char)*token->start) &&
            !is_counter(token, loops))
            return false;
    }
    return true;
}

static bool enters_counted_loop(struct token *token, struct loops *loops) {
    const char *end = statement_end(*token);
    if (!token_next_is(token, "(") || !token_next_is(token, "int") || !token_next(token))
        return false;
    *PUSH(loops->items, loops->count) = (struct loop){*token, end};
    if (!is_counted(token, ";", loops) || *scan_skip_space(token->end) == ';')
        return false;
    return is_counted(token, ";", loops) && is_counted(token, ",", loops);
}

static bool only_counts(const struct snippet *code) {
    struct loops loops = {0};
    bool counts = true;
    for (struct token token = token_start(code); counts && token_next(&token);)
        if (token_is(&token, "for"))
            counts = enters_counted_loop(&token, &loops);
        else if (token_is(&token, "["))
            counts = is_counted(&token, "]", &loops);
        else
            counts = !changes_counter(token, &loops);
    free(loops.items);
    return counts;
}

static int subscript_count(struct token token) {
    int count = 0;
    if (text_is_word_char(*token.start))
        for (; token_next_is(&token, "["); count++)
            for (int depth = 1; depth && token_next(&token);)
                depth += token_nesting(&token);
    return count;
}

static char *form_of(const struct token *name, int subscripts) {
    return text_format("%d_%.*s", subscripts, (int)(name->end - name->start), name->start);
}

/* A name is a pointer where it has fewer subscripts than it has elsewhere. */
static bool takes_address(const struct snippet *code) {
    struct text pointers = {0};
    bool takes = false;
    for (struct token token = token_start(code); token_next(&token);)
        for (int fewer = subscript_count(token); fewer--;) {
            char *form = form_of(&token, fewer);
            text_addf(&pointers, "%s ", form);
            free(form);
        }
    int ampersands = 0;
    for (struct token token = token_start(code); !takes && token_next(&token);) {
        const int subscripts = subscript_count(token);
        char *form = form_of(&token, subscripts);
        takes = (subscripts && ampersands == 1) || text_has_word(pointers.data, form);
        ampersands = token_is(&token, "&") ? ampersands + 1 : 0;
        free(form);
    }
    text_free(&pointers);
    return takes;
}

bool code_is_steered(const struct job *job, const struct macro_set *macros) {
    struct text all = {0};
    for (size_t i = 0; i < job->key_count; i++)
        if (job->keys[i].value.text)
            text_addf(&all, "%s\n;", job->keys[i].value.text);
    for (size_t i = 0; i < macros->count; i++)
        text_addf(&all, "%s\n;", macros->items[i]);
    const struct snippet code = {.text = all.data};
    const bool steered = !only_counts(&code) || takes_address(&code);
    text_free(&all);
    return steered;
}
