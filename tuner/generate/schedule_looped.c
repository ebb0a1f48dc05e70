/* The looped schedule: a block or a cluster reads a row again for each pass, so that it may have
 * any length. */
#include <inttypes.h>

#include "generate/schedule.h"

void looped_emit(const struct writing *w) {
    struct scope scope = {0};
    kernel_describe(w, "long long", &scope);
    describe_parts(w, "long long", false, &scope);
    describe_row_launch(w, &scope);
    if (w->tactic.schedule == SCHEDULE_looped)
        describe_room_for_loads(w, 40, &scope);
    scope_flag(&scope, "writes_elements", finishes_apart(w->job));
    scope_flag(&scope, "one_round", w->tactic.schedule != SCHEDULE_general);
    for (int pass = 0; pass < array_passes(w->job); pass++)
        add_looped_pass(w->job, &scope, pass);
    scope_flag(w->needs, "cascades", true);
    kernel_add(w, "", "array_looped.cu", &scope);
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    (void)job;
    plan_by_rows(t, sweep, result->steps);
}

static void offer_loops(const struct occasion *occasion, struct tactic t, bool thorough) {
    const struct sweep sweep = sweep_of(occasion->job, &t);
    const int64_t rows = size_product(&occasion->arrangement.call.size, sweep.outer_dims);
    const int64_t count = size_product(&occasion->arrangement.call.size, sweep.row_dims) / t.width;
    t.vectors = 4;
    t.row_threads = doubling_for(count / 4, 4, 512);
    t.block = MAX(t.row_threads, 128);
    occasion_offer(occasion, t);
    if (count < 2048)
        return;
    for (t.block = 256; thorough && t.block <= 1024; t.block *= 4) {
        t.row_threads = t.block;
        occasion_offer(occasion, t);
    }
    t.block = t.row_threads = 256;
    for (t.row_blocks = thorough ? 4 : MAX_CLUSTER; t.row_blocks <= MAX_CLUSTER; t.row_blocks *= 4)
        if (count >= 512 * (int64_t)t.row_blocks &&
            (rows <= 4 * (int64_t)occasion->device->sm_count || count > 32768))
            occasion_offer(occasion, t);
}

/* Where rows can be held, it is mostly there for the longer rows of other calls. */
static void propose(const struct occasion *occasion, struct tactic base) {
    struct tactic whole, lenient;
    sweep_cuts(occasion, base, &whole, &lenient);
    const bool peels = lenient.width > whole.width;
    const struct sweep sweep = sweep_of(occasion->job, &base);
    const bool is_long = size_product(&occasion->arrangement.call.size, sweep.row_dims) > 8192;
    offer_loops(occasion, lenient, peels && !base.apart);
    if (!peels && (is_long || !array_writes_elements(occasion->job) || lenient.width == 1))
        offer_loops(occasion, whole, !base.apart);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    text_addf(out, "Each row of %" PRId64 " elements is looped over, %" PRId64 " at a time, by ",
              size_product(&size, launches->domain.stretches[STRETCH_ROW].dims),
              launches->steps[0].tile[0]);
    narrate_row_threads(t, out);
    text_add(out, " Any further pass reads it again, from L2 if it is still there.");
}

const struct schedule schedule_looped = {.applies = rows_apply,
                                         .refuses = cluster_refusal,
                                         .propose = propose,
                                         .plan = plan,
                                         .emit = looped_emit,
                                         .narrate = narrate};
