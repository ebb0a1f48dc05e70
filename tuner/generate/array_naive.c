/* The reference kernel of an array script. It takes nothing from the sweeps, so that a mistake in
 * those cannot be in both. */
#include <stdlib.h>

#include "generate/array.h"
#include "generate/scan.h"

static unsigned row_dims(const struct job *job) {
    return job->along ? job->along : all_dims(job);
}

static void describe_halo(const struct job *job, const struct argument *argument,
                          struct scope *scope) {
    struct text dims = {0}, zeros = {0};
    char *near = text_format("gt_near_%s", argument->name);
    for (int d = 0; d < argument->rank; d++) {
        const int dim = argument->dims[d];
        text_addf(&dims, "%s{index[%d], extents[%d], %s_stride_%s, %d}", d ? ", " : "", dim, dim,
                  argument->name, job->dims[dim], argument->halo[d]);
        text_join(&zeros, ", ", "0");
    }
    add_assignment(scope, "sources", near, "{%s, %s_ptr, (%s)(%s), {%s}}",
                   argument_dims(argument) & job->along ? "length > 0" : "true", argument->name,
                   argument->type->computed, argument->beyond ? argument->beyond : "0", dims.data);
    add_assignment(scope, "sources", argument->name, "at.%s(%s)", near, zeros.data);
    text_free(&dims);
    text_free(&zeros);
    free(near);
}

static struct text place_of(const struct job *job, const struct argument *argument) {
    struct text place = {0};
    text_addf(&place, "%s_ptr[%s", argument->name, argument->rank ? "" : "0");
    for (int d = 0; d < argument->rank; d++)
        text_addf(&place, "%sindex[%d] * %s_stride_%s", d ? " + " : "", argument->dims[d],
                  argument->name, job->dims[argument->dims[d]]);
    text_add(&place, "]");
    return place;
}

static void describe_array(const struct job *job, const struct argument *argument,
                           struct scope *scope) {
    struct text place = place_of(job, argument);
    if (argument->role != ROLE_OUTPUT)
        add_assignment(scope, "sources", argument->name,
                       argument_dims(argument) & job->along ? "length > 0 ? (%s)%s : 0" : "(%s)%s",
                       argument->type->computed, place.data);
    if (role_is_written(argument->role)) {
        struct scope *item =
            scope_append(scope, argument_is_whole(job, argument) ? "stores" : "row_stores");
        scope_set(item, "arg", "%s", argument->name);
        scope_set(item, "place", "%s", place.data);
        scope_set(item, "position", "%d", (int)(argument - job->arguments));
    }
    text_free(&place);
}

/* An array that varies along a row also gets values that the code may compare it with, in case only
 * those reach an output of the whole row. */
static void describe_probes(const struct job *job, const struct argument *varying,
                            struct scope *common, struct scope *scope) {
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role != ROLE_OUTPUT && !(argument_dims(a) & job->along) && !a->type->part &&
            type_is_float(a->type) == type_is_float(varying->type))
            add_assignment(scope, "probes", varying->name, "at.%s", a->name);
    add_assignment(scope, "probes", varying->name, "gt_unusual<%s>(threadIdx.x, 0)",
                   varying->type->computed);
    scope_flag(scope, "unusual", true);
    scope_flag(common, "uses_limits", true);
}

/* Whether the body has "target = value;", perhaps with a cast. */
static bool body_copies(const struct job *job, const char *target, const char *value) {
    for (const char *at = job_key(job, "body")->text; *(at = scan_skip_space(at));
         at = scan_token_end(at)) {
        const char *next = scan_skip_space(scan_token_end(at));
        if (!scan_is_word(at, target) || *next != '=')
            continue;
        next = scan_skip_space(next + 1);
        next = *next == '(' && strchr(next, ')') ? scan_skip_space(strchr(next, ')') + 1) : next;
        if (scan_is_word(next, value) && *scan_skip_space(scan_token_end(next)) == ';')
            return true;
    }
    return false;
}

/* The argmax or argmin whose place this output takes, if its terms are computed and so rounded. */
static const struct total *tied_total(const struct job *job, const struct argument *argument) {
    if (argument->role != ROLE_OUTPUT || argument_is_whole(job, argument) ||
        type_is_float(argument->type) || argument->has_tolerance || array_scans(job))
        return NULL;
    for (const struct total *t = job->totals; t < job->totals + job->total_count; t++) {
        bool computed = true;
        for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count;
             a++)
            computed &= a->role != ROLE_INPUT ||
                        !text_equal(total_code(job, t, "expression")->text, a->name);
        if (computed && total_picks(t) && body_copies(job, argument->name, t->name))
            return t;
    }
    return NULL;
}

int naive_tie_breaker(const struct job *job, size_t argument) {
    int entry = 0;
    for (size_t i = 0; i <= argument; i++)
        entry += tied_total(job, &job->arguments[i]) != NULL;
    return entry < MAX_STEPS && tied_total(job, &job->arguments[argument]) ? entry : 0;
}

static void add_tie_breaker(const struct job *job, const struct argument *argument,
                            const struct scope *naive, struct program *program) {
    struct scope scope = {.parent = naive};
    struct text place = place_of(job, argument), dense = {0};
    text_addf(&dense, "%.*s0", argument->rank, "((((((");
    for (int d = 0; d < argument->rank; d++)
        text_addf(&dense, " * extents[%d] + index[%d])", argument->dims[d], argument->dims[d]);
    scope_set(&scope, "tied_stage", "%d", (int)(tied_total(job, argument) - job->totals));
    scope_set(&scope, "tied_type", "%s", argument->type->stored);
    set_taken(&scope, "tied_place", &place);
    set_taken(&scope, "dense_place", &dense);
    program_add_kernel(program, job, 0,
                       label_format("_ties%d", (int)(argument - job->arguments)).text,
                       "array_naive.cu", &scope);
    scope_free(&scope);
}

void naive_emit(const struct job *job, struct scope *common, struct program *program) {
    struct scope scope = {.parent = common};
    struct text extents = {0};
    array_describe_parameters(job, false, &scope);
    array_describe_constants(job, &scope, "sources");
    for (size_t d = 0; d < job->rank; d++) {
        char *index = text_format("i_%s", job->dims[d]);
        text_addf(&extents, "%s%s_extent", d ? ", " : "", job->dims[d]);
        if (code_names(job, index))
            add_assignment(&scope, "sources", index, "index[%zu]", d);
        free(index);
    }
    if (code_names(job, "i"))
        add_assignment(&scope, "sources", "i", "flat");
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (argument_has_halo(a))
            describe_halo(job, a, &scope);
        else if (role_is_pointer(a->role))
            describe_array(job, a, &scope);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role != ROLE_OUTPUT && argument_dims(a) & job->along && job_has_row_outputs(job) &&
            code_takes_any_value(job))
            describe_probes(job, a, common, &scope);
    scope_set(&scope, "finding_bytes", "%d", FINDING_BYTES);
    set_taken(&scope, "extents", &extents);
    scope_set(&scope, "rank", "%zu", job->rank);
    scope_set(&scope, "along", "%u", row_dims(job));
    scope_set(&scope, "run_body",
              job->total_count ? "gt_element<gt_BODY>(at, totals_at(j))" : "gt_element(at)");
    scope_flag(&scope, "running", array_scans(job));
    scope_set(&scope, "totals_bytes", "%d", totals_bytes(job));
    program_add_kernel(program, job, 0, "_naive", "array_naive.cu", &scope);
    for (size_t i = 0; i < job->argument_count; i++)
        if (naive_tie_breaker(job, i))
            add_tie_breaker(job, &job->arguments[i], &scope, program);
    scope_free(&scope);
}

void naive_plan(const struct job *job, struct size size, struct plan *plan) {
    const int64_t all = all_dims(job);
    const int block =
        job->along ? doubling_for(size_product(&size, job->along) / 16, 32, 1024) : 256;
    plan->steps[0] = (struct step){.block = {block, 1, 1},
                                   .covers = {all & ~(int64_t)job->along},
                                   .tile = {job->along ? 1 : block, 1, 1},
                                   .max_blocks = 1 << 30};
}

/* With a scan, each element has totals of its own. */
size_t naive_notes(const struct job *job, struct size size) {
    if (array_scans(job))
        return FINDING_BYTES + (size_t)size_elements(size) * (size_t)totals_bytes(job);
    return job_has_row_outputs(job) ? FINDING_BYTES : 0;
}
