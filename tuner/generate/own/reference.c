/* Which macros a reference kernel can depend on. It is compiled with the parameters' first values,
 * so those are part of the definition, but only where they may change its results. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "generate/own/reference.h"
#include "generate/source/lexer.h"

/* A macro, or a declaration outside any function or class. */
struct item {
    struct text names; /* that it may declare */
    struct text words; /* all that it has, and those of the #ifs around it */
    bool reached;
};

struct outline {
    struct item *items;
    size_t count;
    struct text conditions; /* a line for each open #if */
};

static void add_word(struct text *words, const char *at) {
    if (scan_word_length(at) && !isdigit((unsigned char)*at))
        text_addf(words, " %.*s", (int)scan_word_length(at), at);
}

static void finish(struct outline *outline, struct item *item) {
    text_addf(&item->words, " %s", text_view(&outline->conditions));
    *PUSH(outline->items, outline->count) = *item;
    *item = (struct item){0};
}

/* Returns its end. `open` is the declaration that it interrupts, if any. */
static const char *read_directive(struct outline *outline, const char *at, struct item *open) {
    const char *word = scan_skip_space(at + 1), *end = strchrnul(at, '\n');
    while (*end && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    struct item item = {0};
    for (at = scan_token_end(word); at < end; at = scan_token_end(at))
        add_word(&item.words, at);
    struct text *conditions = &outline->conditions;
    char *last = conditions->data ? strrchr(conditions->data, '\n') : NULL;
    if (open->words.length)
        text_add(&open->words, text_view(&item.words));
    if (text_starts_with(word, "if") || text_starts_with(word, "el"))
        text_addf(conditions, "%s%s", *word == 'i' ? "\n" : "", text_view(&item.words));
    else if (scan_is_word(word, "endif") && last)
        conditions->data[conditions->length = (size_t)(last - conditions->data)] = 0;
    else if (scan_is_word(word, "define"))
        add_word(&item.names, scan_skip_space(scan_token_end(word)));
    finish(outline, &item);
    return at;
}

static void read_outline(struct outline *outline, const char *at) {
    struct item item = {0};
    int depth = 0;
    bool in_value = false; /* after an = */
    while (*(at = scan_skip_space(at))) {
        if (*at == '#') {
            at = read_directive(outline, at, &item);
            continue;
        }
        const char *next = scan_skip_space(scan_token_end(at)), *words = text_view(&item.words);
        const bool is_scope = *at == '{' && !depth &&
                              (text_has_word(words, "namespace") || text_equal(words, " extern"));
        add_word(&item.words, at);
        const bool in_enum = text_starts_with(text_view(&item.words), " enum");
        if (!text_starts_with(at, "__") && *next && (!depth || in_enum) &&
            strchr(in_enum    ? "={,}"
                   : in_value ? "(=[{"
                              : "(=[{;:",
                   *next))
            add_word(&item.names, at);
        depth = MAX(depth + !!strchr("({", *at) - !!strchr(")}", *at) - is_scope, 0);
        const bool name_follows = text_starts_with(text_view(&item.words), " typedef");
        if (!depth && (is_scope || *at == ';' || (*at == '}' && !name_follows)))
            finish(outline, &item);
        in_value = item.words.length && (in_value || *at == '=');
        at = next;
    }
    finish(outline, &item);
}

static uint64_t key_of(const char *word) {
    struct hash hash = hash_start();
    hash_bytes(&hash, word, scan_word_length(word));
    return hash.low;
}

static void reach(struct index *reached, const char *words) {
    for (const char *at = words; *at; at = scan_token_end(at))
        if (scan_word_length(at))
            index_put(reached, key_of(at), 0);
}

static bool has_any(const struct index *reached, const char *words) {
    for (const char *at = words; *at; at = scan_token_end(at))
        if (scan_word_length(at) && index_find(reached, key_of(at), NULL))
            return true;
    return false;
}

void own_reference_macros(const struct codegen *codegen, const struct config *macros,
                          struct config *used) {
    const struct job *job = codegen->job;
    struct outline outline = {0};
    struct index reached = {0};
    read_outline(&outline,
                 job->reference_source.text ? codegen->expanded_reference : codegen->expanded);
    for (const struct own_step *step = job->reference_steps; step->kernel; step++)
        reach(&reached, step->kernel);
    for (size_t count = 0; count < reached.count;) {
        count = reached.count;
        for (size_t i = outline.count; i-- > 0;) {
            struct item *item = &outline.items[i];
            if (!item->reached && (item->reached = has_any(&reached, text_view(&item->names))))
                reach(&reached, text_view(&item->words));
        }
    }
    for (const struct setting *s = macros->settings; s < macros->settings + macros->count; s++)
        if (has_any(&reached, s->name))
            config_set(used, s->name, s->value);
    for (size_t i = 0; i < outline.count; i++) {
        text_free(&outline.items[i].names);
        text_free(&outline.items[i].words);
    }
    free(outline.items);
    text_free(&outline.conditions);
    index_free(&reached);
}
