#include "generate/array/assumptions.h"

#include <inttypes.h>

#include "generate/array/schedule.h"
#include "generate/program.h"

static void add_sentence(struct scope *scope, struct text *sentence) {
    text_add(sentence, ".");
    set_taken(scope_append(scope, "remarks"), "sentence", sentence);
}

static void add_dims(const struct problem *p, int64_t dims, const char *separator,
                     struct text *out) {
    for (int d = 0, count = 0; d < p->dim_count; d++)
        if (dims >> d & 1)
            text_addf(out, "%s%s", count++ ? separator : "", p->dims[d].name);
}

static void describe_length(const struct problem *p, const struct dim_group *dim_group,
                            struct scope *scope) {
    struct text bounds = {0}, sentence = {0};
    if (dim_group->least && dim_group->least == dim_group->most)
        text_addf(&bounds, "%" PRId64, dim_group->most);
    if (dim_group->least > 1 && dim_group->least != dim_group->most)
        text_join(&bounds, " and ", label_format("at least %" PRId64, dim_group->least).text);
    if (dim_group->most && dim_group->least != dim_group->most)
        text_join(&bounds, " and ", label_format("at most %" PRId64, dim_group->most).text);
    if (dim_group->multiple > 1)
        text_join(&bounds, " and ",
                  label_format("a multiple of %" PRId64, dim_group->multiple).text);
    if (!bounds.length || !dim_group->dims) {
        text_free(&bounds);
        return;
    }
    text_add(&sentence, "It needs ");
    add_dims(p, dim_group->dims, " * ", &sentence);
    text_addf(&sentence, " to be %s", bounds.data);
    text_free(&bounds);
    add_sentence(scope, &sentence);
}

static void describe_density(const struct problem *p, const struct dim_group *dim_group,
                             struct scope *scope) {
    struct text sentence = {0};
    if (!dim_group->arrays)
        return;
    for (int i = 0; i < p->operand_count; i++)
        if (dim_group->arrays >> i & 1)
            text_addf(&sentence, "%s%s", sentence.length ? ", " : "It needs ", p->operands[i].name);
    text_add(&sentence, " to be dense along ");
    add_dims(p, dim_group->dims, " and ", &sentence);
    if (dim_group->align > 1)
        text_addf(&sentence, ", and aligned there to %" PRId64 " elements", dim_group->align);
    add_sentence(scope, &sentence);
}

static void describe_bounds(const struct problem *p, const struct bounds *sizes,
                            struct scope *scope) {
    for (int d = 0; d < p->dim_count; d++)
        describe_length(p,
                        &(struct dim_group){
                            .dims = 1 << d, sizes->least[d], sizes->most[d], sizes->multiple[d]},
                        scope);
}

void assumptions_describe(const struct problem *p, const struct domain *domain,
                          struct scope *scope) {
    struct domain told = *domain;
    struct dim_group *row = &told.dim_groups[GROUP_ROW], *vectors = &told.dim_groups[GROUP_VECTORS];
    if (row->dims == vectors->dims && row->multiple <= 1) { /* one sentence has both */
        row->multiple = vectors->multiple;
        vectors->multiple = 0;
    }
    describe_bounds(p, &domain->sizes, scope);
    for (int i = 0; i < MAX_DIM_GROUPS; i++) {
        describe_length(p, &told.dim_groups[i], scope);
        describe_density(p, &domain->dim_groups[i], scope);
    }
    describe_density(p, &(struct dim_group){p->all, .arrays = domain->dense}, scope);
}
