/* The relay schedule: a scan in which each block takes one tile, and learns what came before it
 * from the blocks that started earlier. Each element is read once, however long the row is. */
#include <inttypes.h>

#include "generate/schedule.h"

static void settle(const struct job *job, struct tactic *tactic) {
    tactic->row_blocks = 1;
    if (rows_are_dense(job))
        tactic->block = tactic->row_threads = MAX(tactic->row_threads, 32);
}

/* Each row has a slot for each tile, of which the last may be nearly empty. */
static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    struct step *step = result->steps;
    struct stretch *stretches = result->domain.stretches;
    scan_plan(job, t, sweep, result);
    const bool across = step->covers[0];
    const int64_t tile = step->tile[across];
    step->covers[across] = job->along;
    stretches[STRETCH_ROW].most = MIN(tile * t->row_threads * t->row_threads, LONGEST_BRIEF_ROW);
    stretches[STRETCH_ALL] =
        (struct stretch){.dims = all_dims(job), .most = (RELAY_SLOTS - MOST_SHARED_ROWS) * tile};
}

static void offer(const struct occasion *occasion, struct tactic t, int block, int bytes) {
    const int64_t length = size_product(&occasion->arrangement.call.size, occasion->job->along);
    const bool along = rows_are_dense(occasion->job);
    t.block = t.row_threads = block;
    if (!along)
        columns_fit(occasion, &t, block, bytes);
    if (length > (int64_t)t.row_threads * t.vectors * (along ? t.width : 1))
        occasion_offer(occasion, t);
}

static void propose(const struct occasion *occasion, struct tactic base) {
    const bool along = rows_are_dense(occasion->job);
    struct tactic t, lenient;
    sweep_cuts(occasion, base, &t, &lenient);
    base.vectors = MAX_VECTORS;
    offer(occasion, base, 256, 128); /* for any length and alignment */
    t.width = MIN(t.width, along ? 8 : 4);
    for (t.vectors = 8 / t.width; !base.apart && t.vectors <= MIN(64 / t.width, MAX_VECTORS);
         t.vectors *= 2)
        for (int block = 128; block <= 512; block *= 2)
            for (int bytes = along ? 128 : 32; bytes <= 128; bytes *= 2)
                offer(occasion, t, block, bytes);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    const struct step *step = launches->steps;
    const int64_t along = launches->domain.stretches[STRETCH_ROW].dims;
    text_addf(
        out,
        "Each row of %" PRId64 " elements is cut into tiles of %" PRId64
        ". A block scans one with %d threads, and adds the totals of the tiles before it, which it "
        "finds in the workspace. They meet in a fixed order, so every run gives the same bits.",
        size_product(&size, along), step->tile[step->covers[0] != along], t->row_threads);
}

const struct schedule schedule_relay = {scans_can_share, settle,  scan_refusal, propose, plan,
                                        scan_emit,       narrate, scan_group};
