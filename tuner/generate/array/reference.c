#include "generate/array/reference.h"

#include <stdlib.h>

#include "generate/array/cells.h"
#include "generate/array/code.h"
#include "generate/array/element.h"
#include "generate/array/phases.h"
#include "generate/array/placed.h"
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
        const int dim = o->index[d];
        text_addf(&dims, "%s{index[%d], extents[%d], %s_stride_%s, %d}", d ? ", " : "", dim, dim,
                  o->name, p->dims[dim].name, o->halo[d]);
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
        text_addf(&place, "%sindex[%d] * %s_stride_%s", d ? " + " : "", o->index[d], o->name,
                  p->dims[o->index[d]].name);
    text_add(&place, "]");
    return place;
}

static void describe_placed(const struct problem *p, const struct operand *o, struct scope *scope) {
    struct scope *item = code_append_placed(p, o, scope);
    struct text sides = {0};
    EACH_SUBSCRIPT(s, o) {
        text_add(&sides, sides.length ? ", {" : "{");
        code_add_index(p, o, s, &sides);
        text_addf(&sides, ", %s_extent, ", p->dims[s->dim].name);
        code_add_stride(p, o, s, &sides);
        text_add(&sides, "}");
    }
    if (!sides.length)
        text_add(&sides, "{0, 1, 0}");
    set_taken(item, "sides", &sides);
    cells_describe(p, o, item);
    if (o->is_indexed && problem_ragged_within(p, o->dims))
        scope_set(item, "masked", "%u", o->dims);
    scope_flag(item, "clamps", o->edge == BORDER_CLAMP);
    scope_flag(item, "wraps", o->edge == BORDER_WRAP);
    if (o->loads)
        append_assignment(scope, "sources", o->name,
                          o->dims & p->reduced ? "length > 0 ? %s_read(at) : at.%s" : "%s_read(at)",
                          o->name, o->name);
}

static void describe_array(const struct problem *p, const struct operand *o, struct scope *scope) {
    struct text place = place_of(p, o);
    const char *element = o->dims == p->all ? "at" : "leading";
    if (o->is_placed)
        describe_placed(p, o, scope);
    else if (o->loads)
        append_assignment(scope, "sources", o->name,
                          o->dims & p->reduced ? "length > 0 ? (%s)%s : 0" : "(%s)%s",
                          o->type->computed, place.data);
    if (o->stores) {
        struct scope *item = scope_append(scope, o->dims == p->all ? "stores" : "row_stores");
        scope_set(item, "arg", "%s", o->name);
        if (o->is_placed)
            scope_set(item, "store", "%s_write(%s)", o->name, element);
        else
            scope_set(item, "store", "%s = %s.%s", place.data, element, o->name);
        scope_set(item, "position", "%d", (int)(o - p->operands));
    }
    text_free(&place);
}

/* An array that varies along a row also gets values that the code may compare it with, in case only
 * those reach an output of the whole row. */
static void describe_probes(const struct problem *p, const struct operand *varying,
                            struct scope *scope) {
    EACH_OPERAND (o, p)
        if ((o->loads || o->is_scalar) && !(o->dims & p->reduced) && !o->type->part && !o->shorts &&
            type_is_float(o->type) == type_is_float(varying->type))
            append_assignment(scope, "probes", varying->name, "at.%s", o->name);
    append_assignment(scope, "probes", varying->name, "gt_unusual<%s>(threadIdx.x, 0)",
                      varying->type->computed);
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
        text_addf(&dense, " * extents[%d] + index[%d])", o->index[d], o->index[d]);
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
    for (const int *i = p->order; i < p->order + p->ordered; i++) {
        const struct operand *o = &p->operands[*i];
        if (!o->is_scalar)
            (o->has_halo ? describe_halo : describe_array)(p, o, scope);
        if (o->loads && o->dims & p->reduced && p->stores_rows && p->takes_any_value && !o->shorts)
            describe_probes(p, o, scope);
        if (o->loads && o->dims & p->reduced && o->feeds_totals)
            append_operand(scope, "varying", o);
    }
    placed_describe_noted(p, p->all, false, scope, "sources");
    placed_describe_noted(p, p->all, true, scope, "sources");
}

/* What phases leave for each other lies between the finding and the notes. */
static int noted_bytes(const struct problem *p) {
    return (int)ceiling_of(totals_bytes(p), TOTAL_BYTES) * TOTAL_BYTES;
}

/* A block takes a row, unless there are neither totals nor offsets. */
static unsigned row_of(const struct problem *p) {
    return p->reduced | p->entries;
}

static void describe_offsets(const struct problem *p, struct scope *scope) {
    const char *entries = p->entries ? p->dims[last_dim(p->entries)].name : "";
    scope_set(scope, "entries", "%s", entries);
    scope_set(scope, "offsets_position", "%d", p->offsets);
    scope_set(scope, "begin", "%s", p->entries ? "begin + " : "");
    scope_set(scope, "row_start",
              p->entries ? "row / extents[RANK - 1] * %s_extent + begin" : "row * length", entries);
}

static void describe_phase(const struct problem *p, struct scope *scope) {
    code_describe_parameters(p, NULL, false, "", scope);
    element_describe_reductions(p, FOR_PEOPLE, "own_totals", scope);
    describe_sources(p, scope);
    scope_set(scope, "rank", "%d", p->rank);
    scope_set(scope, "along", "%u", row_of(p) ? row_of(p) : p->all);
    scope_take(scope, "run_body", code_run_body(p, false, "at", "totals_at(j)"));
    scope_take(scope, "run_leading", code_run_body(p, true, "leading", "totals_at(0)"));
    scope_set(scope, "one", p->ragged ? "one_within" : "one");
    scope_flag(scope, "doubts", p->may_be_doubtful);
    describe_offsets(p, scope);
    scope_set(scope, "stores_now", "%s", p->reduced ? "now(STORE) && " : "");
    scope_flag(scope, "running", problem_scans(p));
    scope_flag(scope, "probes_scans", problem_scans(p) && !p->is_fragile);
    scope_set(scope, "leaves", p->leaves ? "%d" : "%.0d", p->leaves ? p->phase : 0);
    scope_set(scope, "parts", "gridDim.y");
    scope_set(scope, "pass_count", "%d", passes_of(p));
    scope_set(scope, "element_notes", "%d", element_notes(p));
    char *after_cells = cells_end(p);
    scope_take(scope, "finding_bytes", code_describe_noted(p, after_cells, noted_bytes(p), scope));
    free(after_cells);
    if (problem_scatters(p) || p->may_be_doubtful)
        scope_set(scope, "cell_bytes", "%d", CELL_BYTES);
    scope_set(scope, "totals_bytes", "%d", totals_bytes(p));
    scope_set(scope, "total_bytes", "%d", TOTAL_BYTES);
    scope_set(scope, "outcome_bytes", "%d", OUTCOME_BYTES);
}

static struct problem phase_of(const struct problem *p, int number) {
    return p->phases ? problem_phase(p, number) : *p;
}

void reference_emit(const struct job *job, const struct problem *p, const struct scope *common,
                    struct program *program) {
    for (int number = 0; number < MAX(p->phase_count, 1); number++) {
        const struct problem phase = phase_of(p, number);
        struct scope scope = {.parent = common};
        describe_phase(&phase, &scope);
        scope_flag(&scope, "first_kernel", !number);
        scope_flag(&scope, "scans", problem_scans(p));
        scope_flag(&scope, "probed", p->phases || *scope_value(&scope, "probes"));
        program_add_kernel(program, job, 0, label_format("_naive%.0d", number).text,
                           "array_reference.cu", &scope);
        for (int i = 0; i < p->operand_count; i++)
            if (reference_tie_breaker(p, (size_t)i))
                add_tie_breaker(job, p, &p->operands[i], &scope, program);
        scope_free(&scope);
    }
    if (problem_scatters(p))
        cells_emit_closing(job, p, program);
}

/* `spare` is how many more launches than one it may take. */
static int64_t parts_of(const struct problem *p, const struct extents *extents, int spare) {
    const int64_t rows = extents_product(extents, p->all & ~p->reduced);
    const int64_t parts =
        MIN(ENOUGH_BLOCKS / MAX(rows, 1), extents_product(extents, p->reduced) / LEAST_PART);
    const bool can = p->reduced && !p->entries && !problem_k(p) && rows &&
                     passes_of(p) + LAUNCHES_AFTER_PASSES - 1 <= spare;
    return can && parts > LAUNCHES_AFTER_PASSES ? parts : 1;
}

/* Returns the bytes of its notes. */
static int64_t plan_phase(const struct problem *p, const struct extents *extents, int spare,
                          struct plan *plan) {
    enum { ELEMENTS_PER_THREAD = 16, MOST_SKEW = 1 << 13 }; /* one row may have all the entries */
    const int64_t parts = parts_of(p, extents, spare),
                  rows = extents_product(extents, p->all & ~row_of(p)),
                  elements = extents_product(extents, problem_counted(p, p->all));
    const int64_t length =
        p->entries ? MAX(elements / MAX(rows, 1), extents_product(extents, p->entries) / MOST_SKEW)
                   : extents_product(extents, p->reduced);
    const int block = row_of(p) ? doubling_for(length / ELEMENTS_PER_THREAD, WARP, MAX_BLOCK) : 256;
    for (int i = 0; i < (parts > 1 ? passes_of(p) + LAUNCHES_AFTER_PASSES : 1); i++) {
        struct step *step = &plan->steps[plan->step_count++];
        *step = (struct step){.entry = p->phase,
                              .block = {block, 1, 1},
                              .covers = {p->all & ~row_of(p)},
                              .tile = {row_of(p) ? 1 : block, 1, 1},
                              .max_blocks = 1 << 30};
        const int64_t grid[] = {rows, parts, i + 1};
        for (int axis = 0; parts > 1 && axis < 3; axis++)
            step->grid[axis] = grid[axis];
    }
    return ceiling_of(elements * element_notes(p), TOTAL_BYTES) * TOTAL_BYTES +
           (parts > 1 ? rows * (p->whole->reduction_count * parts * TOTAL_BYTES + OUTCOME_BYTES)
                      : 0);
}

static int64_t plan_phases(const struct problem *p, const struct extents *extents,
                           struct plan *plan) {
    const int count = MAX(p->phase_count, 1), most = MAX_STEPS - problem_scatters(p);
    int64_t noted = 0, notes = 0;
    plan->step_count = 0;
    for (int number = 0; number < count; number++) {
        const struct problem phase = phase_of(p, number);
        const int64_t own =
            plan_phase(&phase, extents, most - (int)plan->step_count - (count - number), plan);
        notes = MAX(notes, own);
        if (p->phases && phase.passes)
            noted += noted_bytes(p) * extents_product(extents, p->all & ~phase.reduced);
    }
    if (problem_scatters(p))
        cells_plan_closing(p, plan);
    return noted + notes;
}

void reference_plan(const struct problem *p, const struct extents *extents, struct plan *plan) {
    plan_phases(p, extents, plan);
}

size_t reference_notes(const struct problem *p, const struct extents *extents, size_t *cells) {
    const int64_t bytes = plan_phases(p, extents, &(struct plan){0});
    return bytes || p->stores_rows || p->has_placed
               ? (size_t)(cells_bytes(p, extents, cells) + bytes)
               : 0;
}
