#include "generate/source/rounding.h"

#include <stdlib.h>

static const struct type *type_in(const struct job *job, const struct token *token) {
    char *name = token_copy(token);
    const struct type *type = type_named(name);
    for (size_t i = 0; i < job->alias_count; i++)
        type = text_equal(job->aliases[i].name, name) ? job->aliases[i].type : type;
    free(name);
    return type;
}

static void rewrite(struct job *job, struct snippet *code) {
    struct text out = {0};
    const char *done = code->text;
    for (struct token token = token_start(code); token_next(&token);) {
        struct token open = token, name;
        if (!token_is(&token, "gt_round") || !token_next(&open) || !token_is(&open, "<"))
            continue;
        name = open;
        const struct type *type = token_next(&name) ? type_in(job, &name) : NULL;
        if (!type)
            continue;
        text_addf(&out, "%.*sgt::rounded%.*s%s", (int)(token.start - done), done,
                  (int)(name.start - token.end), token.end, type->stored);
        done = name.end;
    }
    if (!out.length)
        return;
    text_add(&out, done);
    code->text = arena_own(&job->arena, text_take(&out));
}

void rounding_rewrite(struct job *job) {
    for (size_t i = 0; i < job->key_count; i++)
        rewrite(job, &job->keys[i].value);
    rewrite(job, &job->reference_source);
}
