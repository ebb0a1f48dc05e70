#include "generate/array/reference.h"

#include <stdlib.h>

#include "generate/array/code.h"
#include "generate/array/scratch.h"
#include "generate/generator.h"

/* For a row that is cut into parts, the notes have each part's totals and then the row's outcome.
 */
enum { TOTAL_BYTES = 32, OUTCOME_BYTES = 32 << 10, LAUNCHES_AFTER_PASSES = 3 };
/* So many blocks fill any GPU, and a shorter part would not repay its launches. */
enum { ENOUGH_BLOCKS = 1024, LEAST_PART = 1 << 16 };

/* The audit reads the totals at a row's first element, so a scan's must be noted a launch earlier.
 */
static int passes_of(const struct problem *p) {
    return p->passes + problem_scans(p);
}

/* With a scan, each element has totals of its own. */
static int element_notes(const struct problem *p) {
    return problem_scans(p) ? totals_bytes(p) : 0;
}

static void describe_halo(const struct problem *p, const struct operand *o, struct scope *scope) {
    struct text dims = {0}, zeros = {0};
    char *stencil = text_format("gt_stencil_%s", o->name);
    for (int d = 0; d < o->rank; d++) {
        const int dim = o->index[d].dim;
        text_addf(&dims, "%s{index[%d], extents[%d], %s_stride_%s, %d}", d ? ", " : "", dim, dim,
                  o->name, p->dims[dim].name, o->index[d].halo);
        text_join(&zeros, ", ", "0");
    }
    append_assignment(scope, "sources", stencil, "{%s, %s_ptr, (%s)(%s), {%s}}",
                      o->dims & p->reduced ? "length > 0" : "true", o->name, o->type->computed,
                      o->beyond, dims.data);
    append_assignment(scope, "sources", o->name, "at.%s(%s)", stencil, zeros.data);
    text_free(&dims);
    text_free(&zeros);
    free(stencil);
}

static struct text place_of(const struct problem *p, const struct operand *o) {
    struct text place = {0};
    text_addf(&place, "%s_ptr[%s", o->name, o->rank ? "" : "0");
    for (int d = 0; d < o->rank; d++)
        text_addf(&place, "%sindex[%d] * %s_stride_%s", d ? " + " : "", o->index[d].dim, o->name,
                  p->dims[o->index[d].dim].name);
    text_add(&place, "]");
    return place;
}

static void describe_array(const struct problem *p, const struct operand *o, struct scope *scope) {
    struct text place = place_of(p, o);
    if (o->loads)
        append_assignment(scope, "sources", o->name,
                          o->dims & p->reduced ? "length > 0 ? (%s)%s : 0" : "(%s)%s",
                          o->type->computed, place.data);
    if (o->stores) {
        struct scope *item = scope_append(scope, o->dims == p->all ? "stores" : "row_stores");
        scope_set(item, "arg", "%s", o->name);
        scope_set(item, "place", "%s", place.data);
        scope_set(item, "position", "%d", (int)(o - p->operands));
    }
    text_free(&place);
}

/* An array that varies along a row also gets values that the code may compare it with, in case only
 * those reach an output of the whole row. */
static void describe_probes(const struct problem *p, const struct operand *varying,
                            struct scope *scope) {
    EACH_OPERAND (o, p)
        if ((o->loads || o->is_scalar) && !(o->dims & p->reduced) && !o->type->part &&
            type_is_float(o->type) == type_is_float(varying->type))
            append_assignment(scope, "probes", varying->name, "at.%s", o->name);
    append_assignment(scope, "probes", varying->name, "gt_unusual<%s>(threadIdx.x, 0)",
                      varying->type->computed);
    scope_flag(scope, "unusual", true);
}

int reference_tie_breaker(const struct problem *p, size_t operand) {
    int entry = 0;
    for (size_t i = 0; i <= operand; i++)
        entry += p->operands[i].tied != NULL;
    return entry < MAX_STEPS && p->operands[operand].tied ? entry : 0;
}

static void add_tie_breaker(const struct job *job, const struct problem *p, const struct operand *o,
                            const struct scope *naive, struct program *program) {
    struct scope scope = {.parent = naive};
    struct text place = place_of(p, o), dense = {0};
    text_addf(&dense, "%.*s0", o->rank, "((((((");
    for (int d = 0; d < o->rank; d++)
        text_addf(&dense, " * extents[%d] + index[%d])", o->index[d].dim, o->index[d].dim);
    scope_set(&scope, "parts", "1");
    scope_set(&scope, "tied_stage", "%d", (int)(o->tied - p->reductions));
    scope_set(&scope, "tied_type", "%s", o->type->stored);
    set_taken(&scope, "tied_place", &place);
    set_taken(&scope, "dense_place", &dense);
    program_add_kernel(program, job, 0, label_format("_ties%d", (int)(o - p->operands)).text,
                       "array_reference.cu", &scope);
    scope_free(&scope);
}

static void describe_sources(const struct problem *p, struct scope *scope) {
    struct text extents = {0};
    code_describe_constants(p, scope, "sources");
    for (int d = 0; d < p->rank; d++) {
        char *index = text_format("i_%s", p->dims[d].name);
        text_addf(&extents, "%s%s_extent", d ? ", " : "", p->dims[d].name);
        if (p->dims[d].index_used)
            append_assignment(scope, "sources", index, "index[%d]", d);
        free(index);
    }
    set_taken(scope, "extents", &extents);
    if (p->flat_index_used)
        append_assignment(scope, "sources", "i", "flat");
    EACH_OPERAND (o, p) {
        if (!o->is_scalar)
            (o->has_halo ? describe_halo : describe_array)(p, o, scope);
        if (o->loads && o->dims & p->reduced && p->stores_rows && p->takes_any_value)
            describe_probes(p, o, scope);
    }
}

void reference_emit(const struct job *job, const struct problem *p, const struct scope *common,
                    struct program *program) {
    struct scope scope = {.parent = common};
    code_describe_parameters(p, NULL, false, "", &scope);
    describe_sources(p, &scope);
    scope_set(&scope, "rank", "%d", p->rank);
    scope_set(&scope, "along", "%u", p->reduced ? p->reduced : p->all);
    scope_set(&scope, "run_body",
              p->passes ? "gt_element<gt_BODY>(at, totals_at(j))" : "gt_element(at)");
    scope_set(&scope, "stores_now", "%s", p->passes ? "now(STORE) && " : "");
    scope_flag(&scope, "running", problem_scans(p));
    scope_set(&scope, "parts", "gridDim.y");
    scope_set(&scope, "pass_count", "%d", passes_of(p));
    scope_set(&scope, "element_notes", "%d", element_notes(p));
    scope_set(&scope, "finding_bytes", "%d", FINDING_BYTES);
    scope_set(&scope, "totals_bytes", "%d", totals_bytes(p));
    scope_set(&scope, "total_bytes", "%d", TOTAL_BYTES);
    scope_set(&scope, "outcome_bytes", "%d", OUTCOME_BYTES);
    program_add_kernel(program, job, 0, "_naive", "array_reference.cu", &scope);
    for (int i = 0; i < p->operand_count; i++)
        if (reference_tie_breaker(p, (size_t)i))
            add_tie_breaker(job, p, &p->operands[i], &scope, program);
    scope_free(&scope);
}

static int64_t parts_of(const struct problem *p, struct size size) {
    const int64_t rows = MAX(size_product(&size, p->all & ~p->reduced), 1);
    const int64_t parts = MIN(ENOUGH_BLOCKS / rows, size_product(&size, p->reduced) / LEAST_PART);
    const bool can =
        p->passes && size_elements(size) && passes_of(p) + LAUNCHES_AFTER_PASSES <= MAX_STEPS;
    return can && parts > LAUNCHES_AFTER_PASSES ? parts : 1;
}

void reference_plan(const struct problem *p, struct size size, struct plan *plan) {
    enum { ELEMENTS_PER_THREAD = 16 };
    const int64_t parts = parts_of(p, size), length = size_product(&size, p->reduced);
    const int block =
        p->reduced ? doubling_for(length / ELEMENTS_PER_THREAD, WARP, MAX_BLOCK) : 256;
    const struct step step = {.block = {block, 1, 1},
                              .covers = {p->all & ~p->reduced},
                              .tile = {p->reduced ? 1 : block, 1, 1},
                              .max_blocks = 1 << 30};
    plan->step_count = parts > 1 ? passes_of(p) + LAUNCHES_AFTER_PASSES : 1;
    for (int i = 0; i < plan->step_count; i++) {
        plan->steps[i] = step;
        const int64_t grid[] = {size_elements(size) / MAX(length, 1), parts, i + 1};
        for (int axis = 0; parts > 1 && axis < 3; axis++)
            plan->steps[i].grid[axis] = grid[axis];
    }
}

size_t reference_notes(const struct problem *p, struct size size) {
    const int64_t parts = parts_of(p, size), rows = size_product(&size, p->all & ~p->reduced);
    const int64_t bytes =
        ceiling_of(size_elements(size) * element_notes(p), TOTAL_BYTES) * TOTAL_BYTES +
        (parts > 1 ? rows * (p->reduction_count * parts * TOTAL_BYTES + OUTCOME_BYTES) : 0);
    return bytes || p->stores_rows ? (size_t)(FINDING_BYTES + bytes) : 0;
}
