/* A variant's domain in words, for the comment above its kernel. */
#include <inttypes.h>
#include <stdlib.h>

#include "generate/array.h"

static void add_sentence(struct scope *scope, struct text *sentence) {
    text_add(sentence, ".");
    set_taken(scope_append(scope, "assumptions"), "sentence", sentence);
}

static void add_dims(const struct job *job, int64_t dims, const char *separator, struct text *out) {
    for (size_t d = 0, count = 0; d < job->rank; d++)
        if (dims >> d & 1)
            text_addf(out, "%s%s", count++ ? separator : "", job->dims[d]);
}

static void describe_length(const struct job *job, const struct stretch *stretch,
                            struct scope *scope) {
    struct text bounds = {0}, sentence = {0};
    if (stretch->least > 1)
        text_join(&bounds, " and ", label_format("at least %" PRId64, stretch->least).text);
    if (stretch->most)
        text_join(&bounds, " and ", label_format("at most %" PRId64, stretch->most).text);
    if (stretch->multiple > 1)
        text_join(&bounds, " and ", label_format("a multiple of %" PRId64, stretch->multiple).text);
    if (!bounds.length || !stretch->dims) {
        text_free(&bounds);
        return;
    }
    text_add(&sentence, "It needs ");
    add_dims(job, stretch->dims, " * ", &sentence);
    text_addf(&sentence, " to be %s", bounds.data);
    text_free(&bounds);
    add_sentence(scope, &sentence);
}

static void describe_density(const struct job *job, const struct stretch *stretch,
                             struct scope *scope) {
    struct text sentence = {0};
    if (!stretch->arrays)
        return;
    for (size_t i = 0; i < job->argument_count; i++)
        if (stretch->arrays >> i & 1)
            text_addf(&sentence, "%s%s", sentence.length ? ", " : "It needs ",
                      job->arguments[i].name);
    text_add(&sentence, " to be dense along ");
    add_dims(job, stretch->dims, " and ", &sentence);
    if (stretch->align > 1)
        text_addf(&sentence, ", and aligned there to %" PRId64 " elements", stretch->align);
    add_sentence(scope, &sentence);
}

static void describe_bounds(const struct job *job, const struct bounds *sizes,
                            struct scope *scope) {
    for (size_t d = 0; d < job->rank; d++)
        describe_length(
            job,
            &(struct stretch){.dims = 1 << d, sizes->least[d], sizes->most[d], sizes->multiple[d]},
            scope);
}

void array_describe_assumptions(const struct writing *w, struct scope *scope) {
    struct plan plan;
    const struct tactic tactic = tactic_of(w->job, &w->emission->configs[w->position]);
    tactic_plan(w->job, &tactic, &plan);
    describe_bounds(w->job, &plan.domain.sizes, scope);
    for (int i = 0; i < MAX_STRETCHES; i++) {
        describe_length(w->job, &plan.domain.stretches[i], scope);
        describe_density(w->job, &plan.domain.stretches[i], scope);
    }
}
