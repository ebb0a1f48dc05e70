/* The tiling whose vectors lie along a row. With no totals, a block takes a strip of a row or
 * several whole rows. Where blocks meet between launches, a row is one segment for each index of
 * the reduced dims before its last. */
#include <inttypes.h>

#include "generate/array/element.h"
#include "generate/array/scratch.h"
#include "generate/array/tilings.h"

/* What a thread needs besides the vectors that it holds, and besides those that a loop loads. */
enum { SPARE_REGISTERS = 24, LOOP_REGISTERS = 40, LINE_REGISTERS = 4 };

static void nest(const struct problem *p, const struct schedule *s, struct loop_nest *nest) {
    const struct operand *guide = problem_guide(p);
    if (s->combiner == COMBINER_LAUNCH && !s->any_call)
        nest_add(nest, 1U << last_dim(p->reduced), true);
    else if (p->reduced)
        nest_add(nest, p->reduced, true);
    else if (!s->any_call)
        nest_add(nest, guide->unit ? guide->unit : 1U << guide->index[guide->rank - 1], true);
    for (int d = 0; !p->reduced && s->any_call && d < guide->rank; d++)
        nest_add(nest, 1U << guide->index[d], true);
}

static bool has_long_places(const struct schedule *s, const struct loop_nest *nest) {
    const int64_t known = extents_product(&s->known, nest->row_dims);
    return s->combiner == COMBINER_NONE
               ? !nest->outer_count
               : s->residency == RESIDENCY_RELOAD && !s->deals &&
                     (!schedule_is_exact(s) || !known || known > LONGEST_BRIEF_ROW);
}

void along_plan_step(const struct schedule *s, const struct loop_nest *nest, struct step *step) {
    step->covers[1] = nest->outer_dims;
    step->tile[0] = (int64_t)schedule_sharers(s) * s->vectors * s->width;
    step->tile[1] = (int64_t)s->block / s->row_threads * s->lines;
    step->tile[2] = 1;
}

static const char *refuses_aside(const struct problem *p, const struct schedule *s) {
    enum { MOST_SHARED = 16 << 10 };
    const int64_t group = problem_fixed(p, p->aside_dims);
    if (s->edges)
        return "with totals along different dims, rows must be whole vectors";
    if (p->aside == ASIDE_GROUPS)
        return group < s->width || group / s->width > MIN(s->row_threads, WARP)
                   ? "a group must be one vector in each of up to 32 of the row's threads"
                   : NULL;
    return s->row_blocks > 1 ? "with totals across the rows, a row has one block"
           : s->block > s->row_threads && s->block * pass_bytes(p, p->passes - 1) > MOST_SHARED
               ? "the totals of so many threads need more than 16 KiB of shared memory"
               : NULL;
}

static const char *refuses(const struct problem *p, const struct schedule *s,
                           const struct loop_nest *nest) {
    if (p->aside && s->preset == PRESET_rows)
        return refuses_aside(p, s);
    if (s->lines > 1 && (s->edges || p->halo_dims || s->residency == RESIDENCY_SHARED))
        return "rows_per_thread takes no peeled edges, no halos and no rows in shared memory";
    return s->lines > 1 && !nest->outer_count ? "rows_per_thread needs several rows" : NULL;
}

static void plan(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                 struct plan *plan) {
    struct step *step = plan->steps;
    struct dim_group *row = &plan->domain.dim_groups[GROUP_ROW];
    along_plan_step(s, nest, step);
    step->covers[0] = p->reduced ? 0 : nest->row_dims;
    step->covers[1] &= ~(int64_t)p->reduced;
    step->waves = s->takes_turns;
    step->max_blocks = step->waves ? MAX_STRIDING_BLOCKS : s->any_call && p->reduced ? 1 << 30 : 0;
    if (s->deals) {
        step->tile[2] = step->tile[1] * s->row_blocks;
        step->tile[1] = 1;
    }
    if (p->reduced && s->residency == RESIDENCY_REGISTERS)
        row->most = step->tile[0] + (s->edges == EDGES_PEELED ? s->width - 1 : 0);
    else if (!has_long_places(s, nest) && s->residency != RESIDENCY_SHARED)
        row->most = LONGEST_BRIEF_ROW;
}

static void describe_kept(const struct writer *w, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    int bytes = 0;
    for (int size = 32; size > 0; size /= 2) /* the widest first, so that all are aligned */
        EACH_OPERAND (o, w->problem)
            if (o->type->bytes == size && nest_holds(w->problem, &w->schedule, &w->nest, o)) {
                scope_set(append_operand(scope, "kept", o), "bytes_before", "%d", bytes);
                bytes += size;
            }
    append_remark(scope,
                  "Each row is read once and stays in dynamic shared memory, of which a block "
                  "needs ceil(length / %d) * %d bytes.",
                  schedule_sharers(s) * s->vectors * s->width,
                  s->block * s->vectors * s->width * bytes);
}

static void describe_strips(const struct writer *w, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    scope_set(scope, "first", "(%s)strip * (STRIDE * VECTORS) + threadIdx.x %% ROW_THREADS",
              has_long_places(s, &w->nest) ? "long long" : "int");
    if (s->takes_turns) {
        scope_flag(scope, "strides", true);
        append_closing(scope, "}");
        append_remark(scope, "The blocks take strips of the rows in turn, so any grid will do.");
        return;
    }
    append_remark(
        scope,
        "Each block takes a strip of a row, or several whole rows. No thread waits for another.");
    append_remark(scope, "Launch ceil(length / %d) * ceil(rows / %d) blocks of %d threads.",
                  s->row_threads * s->vectors * s->width, s->block / s->row_threads * s->lines,
                  s->block);
}

static void describe_segments(const struct writer *w, struct scope *scope) {
    const struct loop_nest *nest = &w->nest;
    int whole = 0;
    while (whole < nest->outer_count && !(nest->outer[whole] & w->problem->reduced))
        whole++;
    scope_take(scope, "segments",
               access_extent_of(w->problem, nest->outer + whole, nest->outer_count - whole));
    scope_flag(scope, "deals", w->schedule.deals);
    if (!w->schedule.deals)
        scope_set(scope, "row_tid", "block %% PARTS * ROW_THREADS + threadIdx.x");
    if (whole < nest->outer_count)
        scope_set(scope, "places_before", "(wanted - start) * length + ");
    append_remark(scope, "Launch %s of %d threads for each row.",
                  label_count(w->schedule.row_blocks, "block").text, w->schedule.block);
}

static void describe_rows(const struct writer *w, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    const int rows = s->block / s->row_threads * s->lines;
    if (s->residency == RESIDENCY_SHARED)
        describe_kept(w, scope);
    else
        append_remark(scope,
                      s->residency == RESIDENCY_RELOAD
                          ? "The threads of a row loop over it, and each pass reads it again."
                          : "Each row is read once, and stays in its threads' registers from the "
                            "totals to the stores.");
    scope_set(scope, "counted", "in_row");
    scope_set(scope, "row_number", s->row_blocks > 1 ? "(blockIdx.x / %d)" : "blockIdx.x",
              s->row_blocks);
    if (s->row_blocks > 1) {
        scope_set(scope, "row_tid", "blockIdx.x %% %d * ROW_THREADS + threadIdx.x %% ROW_THREADS",
                  s->row_blocks);
        append_remark(scope, "Launch a cluster of %d blocks of %d threads for each row.",
                      s->row_blocks, s->block);
    } else if (w->problem->aside == ASIDE_COLUMNS) {
        append_remark(scope, "Launch %d blocks of %d threads, which take the rows in turn.",
                      s->grid_blocks, s->block);
    } else {
        append_remark(scope, "Launch a block of %d threads for each %s.", s->block,
                      rows > 1 ? label_count(rows, "row").text : "row");
    }
    const bool strides = s->any_call || w->problem->aside == ASIDE_COLUMNS;
    scope_flag(scope, "strides", strides);
    if (s->any_call || (strides && s->row_threads > WARP))
        append_closing(scope,
                       "__syncthreads(); // before the next row's totals take the place of these");
    if (strides)
        append_closing(scope, "}");
}

int along_column_registers(const struct problem *p, const struct schedule *s,
                           const struct loop_nest *nest) {
    return s->vectors * s->width *
               (nest_held_bytes(p, s, nest) + pass_bytes(p, p->passes - 1) / 2) / 4 +
           LOOP_REGISTERS;
}

static void describe_aside(const struct writer *w, struct scope *scope) {
    const struct problem *p = w->problem;
    const struct schedule *s = &w->schedule;
    if (p->aside == ASIDE_GROUPS) {
        scope_set(scope, "group_threads", "%" PRId64, problem_fixed(p, p->aside_dims) / s->width);
        return;
    }
    scope_take(scope, "column_pass", element_pass_type(p, p->passes - 1, "Total"));
    append_closing(scope, "columns.leave(workspace, length);");
    access_limit_registers(w, along_column_registers(p, s, &w->nest), scope);
}

static void describe(struct writer *w, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    const int blocks = schedule_sharers(s) / s->row_threads;
    scope_set(scope, "stride_threads", blocks > 1 ? "ROW_THREADS * %d" : "ROW_THREADS", blocks);
    scope_set(scope, "row_tid", "threadIdx.x %% ROW_THREADS");
    scope_set(scope, "first", "row_tid");
    if (s->combiner == COMBINER_NONE)
        describe_strips(w, scope);
    else if (s->combiner == COMBINER_LAUNCH)
        describe_segments(w, scope);
    else
        describe_rows(w, scope);
    if (w->problem->aside)
        describe_aside(w, scope);
    if (s->combiner == COMBINER_LAUNCH)
        append_closing(scope, "}");
    if (s->capped)
        access_limit_registers(w,
                               s->vectors * s->width * s->lines *
                                       nest_held_bytes(w->problem, s, &w->nest) / 4 +
                                   SPARE_REGISTERS,
                               scope);
    w->reaches = w->nest.row_count == 1 && w->nest.inner & w->problem->ragged && s->lines == 1;
    if (w->reaches)
        scope_set(scope, "reach", "gt_length_%s", w->problem->dims[last_dim(w->nest.inner)].name);
    if (s->residency == RESIDENCY_REGISTERS)
        return;
    w->loop_start = "row_tid";
    w->loop_step = "STRIDE * VECTORS";
    if (!s->any_call)
        access_make_room_for_loads(w, LOOP_REGISTERS + (s->lines - 1) * LINE_REGISTERS, scope);
}

static void narrate_sharers(const struct schedule *s, struct text *out) {
    if (s->row_blocks > 1)
        text_addf(out, "a cluster of %d blocks of %d threads, which send each other their totals.",
                  s->row_blocks, s->row_threads);
    else if (s->row_threads == 1)
        text_add(out, "one thread.");
    else
        text_addf(out, "%d threads, whose totals meet %s.", s->row_threads,
                  s->row_threads > WARP ? "in shared memory" : "within their warp");
}

static void narrate(const struct schedule *s, const struct plan *plan,
                    const struct extents *extents, struct text *out) {
    const struct step *step = plan->steps;
    const struct dim_group *row = &plan->domain.dim_groups[GROUP_ROW];
    const int64_t length = extents_product(extents, row->dims);
    const struct label vectors = label_count(s->vectors, "vector");
    if (s->combiner == COMBINER_NONE) {
        text_addf(out,
                  "The arrays are walked as %" PRId64 " by %" PRId64
                  " elements. Each block takes %" PRId64 " by %" PRId64
                  " of them, and each thread %s of %d along the inner side.",
                  extents_product(extents, step->covers[1]),
                  extents_product(extents, step->covers[0]), step->tile[1], step->tile[0],
                  vectors.text, s->width);
        if (s->preset == PRESET_bins)
            text_add(out, " The blocks take such tiles in turn. Each combines its values in shared "
                          "memory, with a copy of the array for each lane of a warp where they "
                          "fit, and at last adds those to the array.");
    } else if (s->deals) {
        text_addf(out,
                  "Each row is several segments of %" PRId64
                  " elements, which are dealt out to %s. Each segment has %s.",
                  length, label_count(s->row_blocks, "block").text,
                  label_count(s->row_threads, "thread").text);
    } else if (s->combiner == COMBINER_LAUNCH) {
        text_addf(out,
                  "Each run of %" PRId64
                  " elements is split among %d blocks, so that even a few rows fill the GPU.",
                  length, s->row_blocks);
    } else if (s->residency == RESIDENCY_RELOAD) {
        text_addf(out,
                  "Each row of %" PRId64 " elements is looped over, %" PRId64 " at a time, by ",
                  length, step->tile[0]);
        narrate_sharers(s, out);
        text_add(out, " Any further pass reads it again from the other end, and so finds in L2 "
                      "what is still there.");
    } else {
        const bool shared = s->residency == RESIDENCY_SHARED;
        text_addf(out, "Each row of %" PRId64 " elements is read once, and stays in the %s of ",
                  length, shared ? "shared memory" : "registers");
        narrate_sharers(s, out);
        text_addf(out, " Each thread %s %s of %d%s this variant takes rows of up to %" PRId64 ".",
                  shared ? "loads" : "holds", vectors.text, s->width,
                  shared ? " at a time, and" : ", so", row->most);
    }
    if (plan->steps[0].grid[0] && s->preset == PRESET_rows)
        text_addf(out,
                  " %d blocks take the rows in turn, and keep their shares of the totals across "
                  "them in registers.",
                  s->grid_blocks);
    if (s->lines > 1)
        text_addf(out, " A thread works on %d rows at once, and loads only once what they share.",
                  s->lines);
}

const struct tiling tiling_along = {"array_along.cu",   .nest = nest,
                                    .plan = plan,       .describe = describe,
                                    .narrate = narrate, .has_long_places = has_long_places,
                                    .refuses = refuses};
