/* The general schedule, which is right for every script, shape, stride and alignment. It is
 * `looped`, `scan` or `strips` with one element at a time, and with no dimensions merged. */
#include "generate/schedule.h"

static bool applies(const struct job *job) {
    (void)job;
    return true;
}

/* Scans that run both ways note their totals before each tile, so their tiles are large. */
static void settle(const struct job *job, struct tactic *tactic) {
    const bool notes = scans_run_both_ways(job);
    const int threads = notes ? 512 : job->total_count ? tactic->row_threads : 256;
    *tactic = (struct tactic){SCHEDULE_general,
                              .width = 1,
                              .vectors = notes ? 8 : 4,
                              .row_threads = threads,
                              .block = MAX(threads, 256),
                              .row_blocks = 1,
                              .apart = true,
                              .planes = 1};
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    plan_by_rows(t, sweep, result->steps);
    if (array_scans(job))
        scan_plan(job, t, sweep, result);
    if (job->total_count)
        result->steps[0].max_blocks = 1 << 30;
    else
        strips_plan(job, t, sweep, result);
}

static void propose(const struct occasion *occasion, struct tactic t) {
    const int64_t length = size_product(&occasion->arrangement.call.size, occasion->job->along);
    t.row_threads = doubling_for(length / 8, 1, 1024);
    occasion_offer(occasion, t);
}

static void emit(const struct writing *w) {
    (array_scans(w->job) ? scan_emit : w->job->total_count ? looped_emit : strips_emit)(w);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    (void)t, (void)launches, (void)size;
    text_add(out, "This is the general schedule. It moves one element at a time and finds each "
                  "from its strides, so it is right for any call.");
}

const struct schedule schedule_general = {.applies = applies,
                                          .settle = settle,
                                          .propose = propose,
                                          .plan = plan,
                                          .emit = emit,
                                          .narrate = narrate};
