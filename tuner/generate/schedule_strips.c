/* The strips schedule, for scripts with no totals: vectors along the innermost dimension, with the
 * others worked out once for each thread. */
#include <inttypes.h>

#include "generate/schedule.h"

static bool applies(const struct job *job) {
    return !job->total_count;
}

void strips_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    (void)job;
    plan_by_rows(t, sweep, result->steps);
    result->steps[0].covers[0] = sweep->row_dims;
    if (sweep->outer_count)
        result->domain.stretches[STRETCH_ROW].most = LONGEST_BRIEF_ROW;
}

static double busy_share(const struct tactic *t, int64_t count) {
    const int64_t strip = (int64_t)t->row_threads * t->vectors;
    return (double)count / (double)(ceiling_of(count, strip) * strip);
}

/* The most threads to a row that leave few of them idle. */
static void fit_threads(struct tactic *t, int64_t count) {
    struct tactic other = *t;
    t->row_threads = other.row_threads = doubling_for(ceiling_of(count, t->vectors), 1, t->block);
    while ((other.row_threads /= 2) >= 8)
        if (busy_share(&other, count) > busy_share(t, count) + 0.1)
            *t = other;
}

static void offer_strips(const struct occasion *occasion, struct tactic t, bool thorough) {
    const struct sweep sweep = sweep_of(occasion->job, &t);
    const int64_t count =
        MAX(size_product(&occasion->arrangement.call.size, sweep.row_dims) / t.width, 1);
    const int most = t.width == 1 || (thorough && t.edges == EDGES_PEELED) ? 8 : 4;
    for (t.vectors = thorough ? 1 : most / 2; t.vectors <= most;
         t.vectors += thorough ? 1 : t.vectors)
        for (t.block = thorough ? 128 : 256; t.block <= (thorough && t.vectors <= 4 ? 512 : 256);
             t.block *= 2) {
            fit_threads(&t, count);
            const bool usual = t.vectors <= 4 && t.vectors != 3;
            const bool fills_rows = busy_share(&t, count) > 0.9 && count < 2048;
            if (t.vectors <= count && (usual || fills_rows || !thorough))
                occasion_offer(occasion, t);
        }
}

static void propose(const struct occasion *occasion, struct tactic base) {
    struct tactic whole, lenient;
    sweep_cuts(occasion, base, &whole, &lenient);
    const bool peels = lenient.width > whole.width, thorough = !base.apart;
    struct tactic best = peels ? lenient : whole;
    offer_strips(occasion, best, thorough);
    offer_strips(occasion, peels ? whole : lenient, false);
    best.width /= 2;
    if (thorough && best.width > 1)
        offer_strips(occasion, best, false);
    base.width = 1;
    if (thorough && best.width > 0) /* for outputs with a stride, and rows too short to peel */
        offer_strips(occasion, base, false);
}

void strips_emit(const struct writing *w) {
    const struct tactic *t = &w->tactic;
    struct scope scope = {0};
    const char *index = w->sweep.outer_count ? "int" : "long long";
    kernel_describe(w, index, &scope);
    describe_parts(w, index, false, &scope);
    describe_prefetches(w, &scope);
    scope_flag(&scope, "writes_elements", true);
    scope_set(&scope, "launch", "Launch ceil(length / %d) * ceil(rows / %d) blocks of %d threads.",
              t->row_threads * t->vectors * t->width, t->block / t->row_threads, t->block);
    kernel_add(w, "", "array_held.cu", &scope);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    const struct step *step = launches->steps;
    text_addf(
        out,
        "The arrays are walked as %" PRId64 " by %" PRId64 " elements. Each block takes %" PRId64
        " by %" PRId64 " of them, and each thread %d %s of %d along the inner side.",
        size_product(&size, step->covers[1]), size_product(&size, step->covers[0]), step->tile[1],
        step->tile[0], t->vectors, t->vectors == 1 ? "vector" : "vectors", t->width);
}

const struct schedule schedule_strips = {.applies = applies,
                                         .propose = propose,
                                         .plan = strips_plan,
                                         .emit = strips_emit,
                                         .narrate = narrate};
