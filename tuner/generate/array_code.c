/* What the code of an array script names. A name in a comment counts too, which is always safe. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "generate/array.h"
#include "generate/axes.h"
#include "generate/scan.h"

static const char *text_of(const struct snippet *code) {
    return code->expanded ? code->expanded : code->text ? code->text : "";
}

/* The helpers reach the script's names only through macros. */
static const char *macros_of(const struct job *job) {
    const char *helpers = text_of(job_key(job, "helpers"));
    return text_has_word(helpers, "define") ? helpers : "";
}

const struct snippet *total_code(const struct job *job, const struct total *total,
                                 const char *part) {
    char *key = text_format("%s of %s", part, total->name);
    const struct snippet *code = job_key(job, key);
    free(key);
    return code;
}

char *indirect_code(const struct job *job) {
    struct text code = {0};
    text_add(&code, macros_of(job));
    for (const struct axis *axis = job->space.axes; axis < job->space.axes + job->space.count;
         axis++)
        for (size_t i = 0; !axes_find(job, axis->name) && i < axis->count; i++)
            if (axis->values[i].text)
                text_addf(&code, "\n%s", axis->values[i].text);
    for (const char **flag = job->flags; flag && *flag; flag++)
        if (strchr(*flag, '=') &&
            (text_starts_with(*flag, "-D") || text_starts_with(*flag, "--define")))
            text_addf(&code, "\n%s", strchr(*flag, '='));
    return text_take(&code);
}

static bool names_indirectly(const struct job *job, const char *word) {
    char *code = indirect_code(job);
    const bool named = text_has_word(code, word);
    free(code);
    return named;
}

bool totals_name(const struct job *job, const char *word) {
    for (size_t i = 0; i < job->key_count; i++)
        if (text_starts_with(job->keys[i].key, "expression of ") &&
            text_has_word(text_of(&job->keys[i].value), word))
            return true;
    return text_has_word(text_of(job_key(job, "before")), word) || names_indirectly(job, word);
}

bool code_names(const struct job *job, const char *word) {
    return text_has_word(text_of(job_key(job, "body")), word) ||
           text_has_word(text_of(&job->reference_source), word) || totals_name(job, word);
}

bool code_names_index(const struct job *job, int dim) {
    char *name = text_format("i_%s", job->dims[dim]);
    const bool named = code_names(job, name);
    free(name);
    return named;
}

int array_passes(const struct job *job) {
    int passes = 0;
    for (size_t i = 0; i < job->total_count; i++)
        passes = MAX(passes, job->totals[i].pass + 1);
    return passes;
}

const struct total *pass_total(const struct job *job, int pass) {
    const struct total *total = job->totals;
    while (total->pass != pass)
        total++;
    return total;
}

bool array_scans(const struct job *job) {
    bool scans = false;
    for (size_t i = 0; i < job->total_count; i++)
        scans |= job->totals[i].running;
    return scans;
}

/* Whether `before` may have declared it. Its arguments and the words of C++ are not its own. */
static bool is_of_before(const struct job *job, const char *word) {
    static const char known[] = "auto const double else float for if int long return unsigned";
    const char *before = text_of(job_key(job, "before"));
    for (size_t i = 0; i < job->argument_count; i++)
        if (text_equal(job->arguments[i].name, word))
            return false;
    for (size_t d = 0; d < job->rank; d++)
        if (text_equal(job->dims[d], word))
            return false;
    return text_has_word(before, word) && !text_has_word(known, word);
}

bool body_is_per_row(const struct job *job) {
    const char *body = text_of(job_key(job, "body")), *before = text_of(job_key(job, "before"));
    bool per_row = true;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (argument_dims(a) & job->along)
            per_row &= !text_has_word(body, a->name);
        else if (role_is_written(a->role))
            per_row &= !text_has_word(before, a->name);
    for (const char *at = scan_skip_space(body); per_row && *at;) {
        const char *end = scan_token_end(at), *next = scan_skip_space(end);
        char *word = mem_copy(at, (size_t)(end - at));
        per_row = !(isalpha((unsigned char)*at) || *at == '_') || !is_of_before(job, word);
        free(word);
        at = next;
    }
    char *indirect = indirect_code(job);
    per_row &= !*indirect;
    free(indirect);
    return per_row;
}
