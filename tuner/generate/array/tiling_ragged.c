/* Rows that are packed end to end. A warp takes an equal share of the work and a strip of the
 * columns, which are all the other dims. Its vectors lie along whichever the guide is dense in. */
#include <inttypes.h>
#include <stdlib.h>

#include "generate/array/element.h"
#include "generate/array/placed.h"
#include "generate/array/scratch.h"
#include "generate/array/tilings.h"

/* Up to so many entries and rows, their numbers and the ends of shares are ints. */
enum { MOST_BRIEF = 1 << 29, MOST_ITEMS = 32, MOST_SEAM_BYTES = 256 << 20 };
enum { MOST_MARKS = 8192, USUAL_REGISTERS = 64 };

static unsigned column_dims(const struct problem *p) {
    return p->all & ~(p->entries | p->row_dim);
}

static unsigned vector_dim(const struct problem *p) {
    unsigned dim = p->entries;
    for (int i = 0, most = 0; i < p->operand_count; i++) {
        const struct operand *o = &p->operands[i];
        const int weight = __builtin_popcount(problem_counted(p, o->dims)) * 64 + o->type->bytes;
        if (o->dims & p->entries && o->unit & ~p->row_dim && weight > most) {
            most = weight;
            dim = o->unit;
        }
    }
    return dim;
}

static int lines_of(const struct problem *p, const struct schedule *s) {
    return vector_dim(p) == p->entries ? 1 : s->width;
}

static int64_t warps_of(const struct schedule *s) {
    return (int64_t)s->row_blocks * s->block / WARP;
}

static void nest(const struct problem *p, const struct schedule *s, struct loop_nest *nest) {
    (void)s;
    nest_add(nest, p->entries, true);
    nest_add(nest, vector_dim(p), true);
}

static bool has_long_places(const struct schedule *s, const struct loop_nest *nest) {
    (void)nest;
    return s->any_call;
}

int64_t ragged_seam_bytes(const struct problem *p, const struct schedule *s) {
    int64_t bytes = 2 * (int64_t)ROOM_ALIGN + warps_of(s) * (int64_t)sizeof(int64_t);
    for (int pass = 0; pass < p->passes; pass++)
        bytes += 2 * (warps_of(s) * (WARP / s->row_threads) * lines_of(p, s) * pass_bytes(p, pass) +
                      ROOM_ALIGN);
    return bytes;
}

static const char *refuses(const struct problem *p, const struct schedule *s,
                           const struct loop_nest *nest) {
    (void)nest;
    if (s->row_threads > WARP)
        return "with offsets, row_threads counts the threads of a warp that lie along the entries";
    if (s->vectors * s->width * MAX(problem_k(p), 1) > MOST_ITEMS && s->vectors * s->width > 1)
        return "with offsets, a thread takes at most 32 elements at once, and fewer for a topk";
    if (s->block / WARP * s->row_threads * s->vectors * s->width / lines_of(p, s) > MOST_MARKS)
        return "with offsets, a block takes at most 8192 entries at once";
    return ragged_seam_bytes(p, s) > MOST_SEAM_BYTES ? "so many shares would need over 256 MiB"
                                                     : NULL;
}

/* Whether a row's outputs follow at once from its total, so that the sweep can store them. */
static bool ends_rows(const struct problem *p) {
    bool ends =
        p->passes == 1 && !pass_reduction(p, 0)->running && !p->stores_elements && !column_dims(p);
    EACH_OPERAND (o, p)
        ends &= o->dims != p->row_dim || o == &p->operands[p->offsets] || !(o->loads || o->combine);
    return ends;
}

static bool notes_rows(const struct problem *p, int passes) {
    bool notes = false;
    EACH_REDUCTION (r, p)
        notes |= !r->running && r->pass < passes;
    return notes && !ends_rows(p);
}

static void plan(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                 struct plan *plan) {
    enum { ROWS_IN_THREAD = 4 };
    struct step *step = plan->steps;
    step->covers[0] = problem_counted(p, p->all);
    step->covers[1] = p->row_dim;
    step->tile[0] = (int64_t)s->block * s->vectors * s->width;
    step->tile[1] = (int64_t)s->block * ROWS_IN_THREAD;
    step->tile[2] = step->waves = 1;
    step->max_blocks = MAX_GRID_BLOCKS;
    if (nest->inner == p->entries)
        plan->domain.dim_groups[GROUP_VECTORS].multiple = 0;
    if (!s->any_call)
        plan->domain.sizes.most[last_dim(p->entries)] =
            plan->domain.sizes.most[last_dim(p->row_dim)] = MOST_BRIEF;
    scratch_grow(plan, ragged_seam_bytes(p, s), 0);
    if (notes_rows(p, p->passes))
        scratch_grow(plan, totals_bytes(p), p->all & ~p->entries);
}

static struct scope *add_pass(const struct problem *p, int pass, struct scope *scope,
                              const char *list) {
    struct scope *item = scope_append(scope, list);
    scope_set(item, "pass", "%d", pass);
    scope_set(item, "is_scan", pass_reduction(p, pass)->running ? "true" : "false");
    scope_set(item, "slot_bytes", "%d", pass_bytes(p, pass));
    scope_take(item, "state", element_pass_type(p, pass, "Total"));
    return item;
}

/* Each does the scans before its pass again. */
static void describe_sweeps(const struct problem *p, struct scope *scope) {
    for (int pass = 0; pass < p->passes + p->stores_elements; pass++) {
        struct scope *item = scope_append(scope, "sweeps");
        for (int earlier = 0; earlier < pass; earlier++)
            if (pass_reduction(p, earlier)->running)
                add_pass(p, earlier, item, "redone");
        scope_set(item, "is_first", pass ? "false" : "true");
        scope_flag(item, "recalls_rows", notes_rows(p, pass));
        scope_set(item, "purpose", pass < p->passes ? "the totals of pass %d" : "the body", pass);
        if (pass == p->passes)
            continue;
        add_pass(p, pass, item, "own_pass");
        add_pass(p, pass, scope, "passes");
        if (pass_reduction(p, pass)->running)
            add_pass(p, pass, scope, "scans");
    }
}

/* A column counts through its dims with that of the vectors last. */
static void describe_columns(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    struct text rest = {0};
    text_add(&rest, "column");
    code_describe_constants(p, scope, "of_column");
    for (unsigned left = column_dims(p); left;) {
        const int d = last_dim(left & w->nest.inner ? w->nest.inner : left);
        const char *name = p->dims[d].name;
        left &= ~(1U << d);
        char *index = text_format(left ? "%s %% %s_extent" : "%s", rest.data, name),
             *member = text_format("i_%s", name);
        append_assignment(scope, "of_column", member, w->nest.inner >> d & 1 ? "%s + line" : "%s",
                          index);
        if (w->nest.inner >> d & 1)
            placed_describe_lane(index, "line", scope, "of_column");
        text_addf(&rest, " / %s_extent", name);
        free(member);
        free(index);
    }
    text_free(&rest);
    scope_take(scope, "columns",
               column_dims(p) ? code_product(p, column_dims(p)) : mem_string("1"));
}

static void describe_reads(const struct problem *p, bool is_wide, bool reverse,
                           struct scope *scope) {
    char *member = text_format("i_%s", p->dims[last_dim(p->entries)].name),
         *flat = code_flat_index(p, problem_counted(p, p->all));
    append_assignment(scope, "of_entry", member, "entry");
    if (p->flat_index_used)
        append_assignment(scope, "of_entry", "i", "%s", flat);
    if (is_wide)
        placed_describe_lane(reverse ? "walk.entry(k | (WIDTH - 1))" : "walk.entry(k & -WIDTH)",
                             reverse ? "WIDTH - 1 - k % WIDTH" : "k % WIDTH", scope, "of_entry");
    for (const int *i = p->order; i < p->order + p->ordered; i++) {
        const struct operand *o = &p->operands[*i];
        const bool needs_row =
            o->dims & p->row_dim && (o->is_indexed || !o->stores || !(o->dims & p->entries));
        if (o->loads)
            append_assignment(scope, needs_row ? "of_both" : "of_entry", o->name, "%s_read(at)",
                              o->name);
        if (o->loads && !(o->dims & p->entries))
            append_assignment(scope, "of_row", o->name, "%s_read(at)", o->name);
    }
    free(member);
    free(flat);
}

static void describe_puts(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    EACH_OPERAND (o, p) {
        const struct run run = run_of(p, &w->schedule, &w->nest, o), lone = {1, 1, 1, 0, 0};
        if (o->stores && o->dims != p->all) {
            scope_take(scope_append(scope, "row_puts"), "put",
                       placed_store(o, run, "done", "LINES"));
            scope_flag(scope, "rows_stage", !ends_rows(p));
        }
        if (!o->stores || o->dims != p->all)
            continue;
        scope_take(scope_append(scope, "wide_puts"), "put", placed_store(o, run, "done", "WIDTH"));
        scope_take(scope_append(scope, "entry_puts"), "put",
                   placed_store(o, run_may_be_cut(p, &run) ? lone : run, "tile[k]", "LINES"));
    }
}

static void describe(struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    const struct schedule *s = &w->schedule;
    const bool is_wide = w->nest.inner == p->entries && s->width > 1;
    bool reverse = false;
    EACH_REDUCTION (r, p)
        reverse |= r->reverse;
    scope_set(scope, "items", is_wide ? "VECTORS * WIDTH" : "VECTORS");
    scope_set(scope, "lines", is_wide ? "1" : "WIDTH");
    scope_set(scope, "reverse", reverse ? "true" : "false");
    scope_flag(scope, "wide_entries", is_wide);
    scope_set(scope, "offsets", "%s", p->operands[p->offsets].name);
    scope_set(scope, "offset_type", "%s", p->operands[p->offsets].type->stored);
    scope_set(scope, "entries", "%s", p->dims[last_dim(p->entries)].name);
    scope_set(scope, "row_dim", "%s", p->dims[last_dim(p->row_dim)].name);
    scope_set(scope, "totals_bytes", "%d", totals_bytes(p));
    scope_flag(scope, "notes_rows", notes_rows(p, p->passes));
    scope_set(scope, "noted_count", notes_rows(p, p->passes) ? "packing.rows * columns" : "0");
    scope_flag(scope, "ends_rows", ends_rows(p));
    describe_columns(w, scope);
    describe_reads(p, is_wide, reverse, scope);
    EACH_OPERAND (o, p)
        if (s->looks_ahead && o->loads && o->dims == p->entries && !o->is_indexed &&
            !o->type->packed)
            append_operand(scope, "ahead", o);
    if (s->capped)
        access_limit_registers(w, USUAL_REGISTERS, scope);
    describe_sweeps(p, scope);
    describe_puts(w, scope);
    append_remark(scope, "Each warp takes an equal share of entries and rows, wherever those end. "
                         "Any grid will do.");
}

static void narrate(const struct schedule *s, const struct plan *plan,
                    const struct extents *extents, struct text *out) {
    (void)plan, (void)extents;
    text_addf(out,
              "Up to %" PRId64 " warps take equal shares of the entries and rows together, so "
              "long and empty rows cost no more than others. In a warp, %s along the entries, and "
              "each has %s of %d at a time. The parts of a row that lies in several shares meet "
              "afterwards, in a fixed order.",
              warps_of(s),
              s->row_threads > 1 ? label_format("%d threads lie", s->row_threads).text
                                 : "one thread goes",
              label_count(s->vectors, "vector").text, s->width);
}

const struct tiling tiling_ragged = {"array_ragged.cu",   "seams",
                                     .is_skeleton = true, .nest = nest,
                                     .plan = plan,        .describe = describe,
                                     .narrate = narrate,  .has_long_places = has_long_places,
                                     .refuses = refuses};
