/* The tiling for totals along dims in which the arrays are not dense. Vectors lie across the rows,
 * so each lane keeps the totals of a row of its own. */
#include <inttypes.h>

#include "generate/array/scratch.h"
#include "generate/array/tilings.h"

enum { MOST_SHARED = 16 << 10, INDEX_REGISTERS = 24 };

static void nest(const struct problem *p, const struct schedule *s, struct loop_nest *nest) {
    (void)s;
    const unsigned columns = problem_columns(p);
    nest->folded = columns & p->reduced;
    nest->joined |= columns & columns >> 1;
    nest_add(nest, p->reduced & ~columns, true);
    nest_add(nest, columns, true);
    nest->counted--;
}

static const char *refuses(const struct problem *p, const struct schedule *s,
                           const struct loop_nest *nest) {
    (void)nest;
    for (int pass = 0; s->row_threads > 1 && pass < p->passes; pass++)
        if (s->block * pass_bytes(p, pass) > MOST_SHARED)
            return "the totals of so many threads need more than 16 KiB of shared memory";
    return NULL;
}

static void plan(const struct problem *p, const struct schedule *s, const struct loop_nest *nest,
                 struct plan *plan) {
    (void)p;
    plan->steps[0] = (struct step){.block = {s->block, 1, 1},
                                   .covers = {nest->inner, 0, nest->outer_dims},
                                   .tile = {(int64_t)s->block / s->row_threads * s->width,
                                            (int64_t)s->row_threads * s->vectors, 1},
                                   .folded = 1};
    plan->domain.dim_groups[GROUP_ROW].most =
        s->residency == RESIDENCY_REGISTERS ? plan->steps[0].tile[1] : LONGEST_BRIEF_ROW;
}

static void describe(struct writer *w, struct scope *scope) {
    const struct schedule *s = &w->schedule;
    const int totals = pass_bytes(w->problem, 0) + totals_bytes(w->problem);
    scope_flag(scope, "across", true);
    scope_flag(scope, "whole_rows_in_thread", nest_has_whole_rows(w->problem, s, &w->nest));
    scope_set(scope, "counted", "in_row");
    if (s->residency == RESIDENCY_RELOAD) {
        access_make_room_for_loads(w, INDEX_REGISTERS + s->width * totals / 8, scope);
        w->loop_start = "(int)part * (STRIDE * VECTORS) + row_tid";
        w->loop_step = "PARTS * STRIDE * VECTORS";
    }
    append_remark(scope,
                  "The arrays are dense across the rows, so a block takes many rows side by side "
                  "and %s them.",
                  w->loop_start ? "loops along" : "holds");
    /* What was written last is still in L2, so a kernel that only reads starts from there. */
    if (s->combiner == COMBINER_BLOCK)
        scope_set(scope, "block_number",
                  w->problem->stores_elements ? "blockIdx.x" : "gridDim.x - 1 - blockIdx.x");
    const bool one_shot = s->combiner == COMBINER_LAUNCH && !w->loop_start;
    scope_flag(scope, "one_shot", one_shot);
    append_remark(scope, "Launch %s of %d threads for each %d rows that lie side by side.",
                  (one_shot ? label_format("ceil(length / %d) blocks", s->row_threads * s->vectors)
                            : label_count(s->row_blocks, "block"))
                      .text,
                  s->block, s->block / s->row_threads * s->width);
}

static void narrate(const struct schedule *s, const struct plan *plan,
                    const struct extents *extents, struct text *out) {
    text_addf(out,
              "The totals run along %" PRId64
              " elements that lie apart in memory, so a block takes %" PRId64
              " such columns side by side. Each has %s",
              extents_product(extents, plan->domain.dim_groups[GROUP_ROW].dims),
              plan->steps[0].tile[0], label_count(s->row_threads, "thread").text);
    text_addf(out, s->row_blocks > 1 ? " in each of %d blocks." : ".", s->row_blocks);
    if (s->residency == RESIDENCY_REGISTERS)
        text_add(out, " They stay in registers, and so are read once.");
}

const struct tiling tiling_across = {"array_across.cu",
                                     "teams",
                                     .nest = nest,
                                     .plan = plan,
                                     .describe = describe,
                                     .narrate = narrate,
                                     .has_long_places = places_are_brief,
                                     .refuses = refuses};
