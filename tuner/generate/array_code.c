/* What the code of an array script names, by itself or through macros. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/array.h"
#include "generate/axes.h"
#include "generate/scan.h"

static const char LONG_DEFINE[] = "--define-macro=";

/* Each is a name, and then what it stands for. */
struct definitions {
    const char **items;
    size_t count;
    struct arena arena;
};

static void define(struct definitions *all, char *definition) {
    *PUSH(all->items, all->count) = arena_own(&all->arena, definition);
}

static void find_defines(const char *text, struct definitions *all) {
    for (struct line line = {.next = text ? text : ""}; scan_line(&line);) {
        if (!line_is(&line, "define"))
            continue;
        const char *start = line.operand;
        while ((line.in_comment || line.start[MAX(line.length, 1) - 1] == '\\') && *line.next)
            scan_line(&line);
        define(all, mem_copy(start, (size_t)(line.next - start)));
    }
}

static void find_macros(const struct job *job, const char *included, struct definitions *all) {
    find_defines(included, all);
    for (size_t i = 0; i < job->key_count; i++)
        find_defines(job->keys[i].value.text, all);
    for (const struct axis *axis = job->space.axes; axis < job->space.axes + job->space.count;
         axis++)
        for (size_t i = 0; !axes_find(job, axis->name) && i < axis->count; i++)
            if (axis->values[i].text)
                define(all, text_format("%s %s", axis->name, axis->values[i].text));
    struct text flags = {0};
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (macros_is_flag(*flag))
            macros_add_flag(*flag, &flags);
        else if (text_starts_with(*flag, LONG_DEFINE))
            define(all, mem_string(*flag + strlen(LONG_DEFINE)));
    find_defines(flags.data, all);
    text_free(&flags);
}

/* Code that pastes tokens may come to any name that begins with one of them. */
static bool may_name(const char *code, const char *word) {
    bool named = scan_mentions(code, word);
    const size_t most = scan_mentions(code, "##") ? strlen(word) : 0;
    for (size_t length = 1; !named && length < most; length++) {
        char *start = mem_copy(word, length);
        named = scan_mentions(code, start);
        free(start);
    }
    return named;
}

static void find_reach(struct snippet *code, const struct definitions *all, struct arena *arena) {
    struct text reach = {0};
    bool *taken = mem_alloc(all->count + 1, sizeof *taken);
    text_add(&reach, code->expanded ? code->expanded : code->text ? code->text : "");
    for (size_t known = 0; known < reach.length;) {
        known = reach.length;
        for (size_t i = 0; i < all->count; i++) {
            char *name = mem_copy(all->items[i], scan_word_length(all->items[i]));
            if (!taken[i] && may_name(reach.data, name)) {
                text_addf(&reach, "\n#define %s", all->items[i]);
                taken[i] = true;
            }
            free(name);
        }
    }
    free(taken);
    code->reach = arena_own(arena, text_take(&reach));
}

void code_follow_macros(struct job *job, const char *included) {
    struct definitions all = {0};
    find_macros(job, included, &all);
    for (size_t i = 0; i < job->key_count; i++)
        if (&job->keys[i].value !=
            job_key(job, "helpers")) /* they see none of the script's names */
            find_reach(&job->keys[i].value, &all, &job->arena);
    find_reach(&job->reference_source, &all, &job->arena);
    free(all.items);
    arena_free(&all.arena);
}

bool snippet_names(const struct snippet *code, const char *word) {
    return may_name(code->reach, word);
}

const struct snippet *total_code(const struct job *job, const struct total *total,
                                 const char *part) {
    char *key = text_format("%s of %s", part, total->name);
    const struct snippet *code = job_key(job, key);
    free(key);
    return code;
}

bool totals_name(const struct job *job, const char *word) {
    for (size_t i = 0; i < job->key_count; i++)
        if (text_starts_with(job->keys[i].key, "expression of ") &&
            snippet_names(&job->keys[i].value, word))
            return true;
    return snippet_names(job_key(job, "before"), word);
}

bool code_names(const struct job *job, const char *word) {
    return snippet_names(job_key(job, "body"), word) ||
           snippet_names(&job->reference_source, word) || totals_name(job, word);
}

bool code_names_index(const struct job *job, int dim) {
    char *name = text_format("i_%s", job->dims[dim]);
    const bool named = code_names(job, name);
    free(name);
    return named;
}

/* Whether `before` may have declared it. Its arguments and the words of C++ are not its own. */
static bool is_of_before(const struct job *job, const char *word) {
    static const char known[] = "auto const double else float for if int long return unsigned";
    for (size_t i = 0; i < job->argument_count; i++)
        if (text_equal(job->arguments[i].name, word))
            return false;
    for (size_t d = 0; d < job->rank; d++)
        if (text_equal(job->dims[d], word))
            return false;
    return snippet_names(job_key(job, "before"), word) && !text_has_word(known, word);
}

bool body_is_per_row(const struct job *job) {
    const struct snippet *body = job_key(job, "body"), *before = job_key(job, "before");
    bool per_row = true;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (argument_dims(a) & job->along)
            per_row &= !snippet_names(body, a->name);
        else if (role_is_written(a->role))
            per_row &= !snippet_names(before, a->name);
    for (const char *at = scan_skip_space(body->reach); per_row && *at;) {
        const char *end = scan_token_end(at), *next = scan_skip_space(end);
        char *word = mem_copy(at, (size_t)(end - at));
        per_row = !(isalpha((unsigned char)*at) || *at == '_') || !is_of_before(job, word);
        free(word);
        at = next;
    }
    return per_row;
}

bool code_takes_any_value(const struct job *job) {
    static const char *const words[] = {"for", "while", "goto", "assert", "__trap"};
    bool takes = true;
    for (const struct keyed *key = job->keys; key < job->keys + job->key_count; key++)
        for (size_t i = 0; i < LENGTH(words); i++)
            takes &= !scan_mentions(key->value.expanded ? key->value.expanded : key->value.text,
                                    words[i]);
    return takes;
}
