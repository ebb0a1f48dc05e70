/* The general schedule, which is right for every script, shape, stride and alignment. It is
 * `looped` or `strips` with one element at a time, and with no dimensions merged. */
#include "generate/schedule.h"

static bool applies(const struct job *job) {
    (void)job;
    return true;
}

static void settle(const struct job *job, struct tactic *tactic) {
    const int threads = job->total_count ? tactic->row_threads : 256;
    *tactic = (struct tactic){
        SCHEDULE_general,           .width = 1,      .vectors = 4, .row_threads = threads,
        .block = MAX(threads, 256), .row_blocks = 1, .apart = true};
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    plan_by_rows(t, sweep, result->steps);
    if (job->total_count)
        result->steps[0].max_blocks = 1 << 30;
    else
        strips_plan(job, t, sweep, result);
}

/* Where the rows are not dense, neighbouring threads do best to take neighbouring rows. */
static void propose(const struct occasion *occasion, struct tactic t) {
    const int64_t length = size_product(&occasion->arrangement.call.size, occasion->job->along);
    t.row_threads = doubling_for(length / 8, 1, 1024);
    occasion_offer(occasion, t);
    if (!occasion->job->total_count || rows_are_dense(occasion->job))
        return;
    for (t.row_threads /= 4; t.row_threads > 0 && length / t.row_threads <= 1 << 14;
         t.row_threads /= 4)
        occasion_offer(occasion, t);
}

static void emit(const struct writing *w) {
    (w->job->total_count ? looped_emit : strips_emit)(w);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    (void)t, (void)launches, (void)size;
    text_add(out, "This is the general schedule. It moves one element at a time and finds each "
                  "from its strides, so it is right for any call.");
}

const struct schedule schedule_general = {applies, settle, NULL, propose, plan, emit, narrate};
