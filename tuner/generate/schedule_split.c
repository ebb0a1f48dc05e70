/* The schedules for rows that are too few to fill the GPU. A row is one segment for each index of
 * the dims that it has besides its last. `split` cuts every segment among the row's blocks, and
 * `segments` deals whole ones out to them. */
#include <inttypes.h>

#include "generate/schedule.h"

static bool split_applies(const struct job *job) {
    return rows_apply(job) && steps_fit(job);
}

static bool segments_apply(const struct job *job) {
    return split_applies(job) && job->along & (job->along - 1);
}

static void group(const struct job *job, struct sweep *sweep) {
    sweep_add(sweep, 1U << last_dim(job->along), true);
}

static void settle_split(const struct job *job, struct tactic *tactic) {
    (void)job;
    tactic->block = tactic->row_threads = MAX(tactic->row_threads, 32);
}

static const char *refuses(const struct job *job, const struct tactic *t,
                           const struct sweep *sweep) {
    (void)job, (void)sweep;
    return t->block & (t->block - 1) ? "block_size must be a power of two here" : NULL;
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    struct step *step = result->steps;
    plan_by_rows(t, sweep, step);
    step->covers[1] &= ~(int64_t)job->along;
    step->folded = t->row_blocks;
    if (t->schedule == SCHEDULE_segments) {
        step->tile[2] = step->tile[1] * t->row_blocks;
        step->tile[1] = 1;
        result->domain.stretches[STRETCH_ROW].most = LONGEST_BRIEF_ROW;
    }
    steps_plan(job, t, sweep, result);
}

struct cutting {
    int64_t rows, segments, vectors; /* the last in a segment */
};

static struct cutting cutting_of(const struct occasion *occasion, const struct tactic *t) {
    const struct job *job = occasion->job;
    const struct size *size = &occasion->arrangement.call.size;
    const struct sweep sweep = sweep_of(job, t);
    return (struct cutting){size_product(size, all_dims(job) & ~job->along),
                            size_product(size, job->along & sweep.outer_dims),
                            size_product(size, sweep.inner) / t->width};
}

static void offer_splits(const struct occasion *occasion, struct tactic t, bool thorough) {
    const struct cutting cut = cutting_of(occasion, &t);
    t.block = t.row_threads = 256;
    for (int waves = thorough ? 1 : 4; cut.vectors >= 2048 && waves <= (thorough ? 16 : 4);
         waves *= 2) {
        t.row_blocks = doubling_for(
            MIN(waves * occasion->device->sm_count / cut.rows, cut.vectors / 256), 1, 2048);
        t.vectors = (int)MIN(t.row_blocks > 1024 ? 2 : 4,
                             ceiling_of(cut.vectors, 256 * (int64_t)t.row_blocks));
        if (t.row_blocks > 2)
            occasion_offer(occasion, t);
    }
}

static void offer_segments(const struct occasion *occasion, struct tactic t, bool thorough) {
    const struct cutting cut = cutting_of(occasion, &t);
    const int most = doubling_for(cut.vectors / 4, 1, 256);
    t.block = 256;
    for (t.row_threads = most;
         cut.segments > 1 && t.row_threads >= MAX(thorough ? most / 4 : most, 1);
         t.row_threads /= 2) {
        const int64_t each = ceiling_of(cut.vectors, t.row_threads);
        t.vectors = (int)MAX(ceiling_of(each, ceiling_of(MAX(each, 1), 6)), 1);
        for (int waves = 4; waves <= (thorough ? 16 : 4); waves *= 2) {
            t.row_blocks = doubling_for(MIN(waves * occasion->device->sm_count / cut.rows,
                                            cut.segments * t.row_threads / t.block),
                                        1, MAX_PARTS);
            occasion_offer(occasion, t);
        }
    }
}

static void propose(const struct occasion *occasion, struct tactic base) {
    void (*const offer)(const struct occasion *, struct tactic, bool) =
        base.schedule == SCHEDULE_split ? offer_splits : offer_segments;
    struct tactic whole, lenient;
    sweep_cuts(occasion, base, &whole, &lenient);
    const bool peels = lenient.width > whole.width;
    offer(occasion, lenient, peels && !base.apart);
    if (!peels)
        offer(occasion, whole, !base.apart);
}

static void describe(const struct writing *w, struct scope *scope) {
    const bool dealt = w->tactic.schedule == SCHEDULE_segments;
    const char *index = dealt ? "int" : "long long";
    const struct sweep *sweep = &w->sweep;
    int kept = 0;
    while (kept < sweep->outer_count && !(sweep->outer[kept] & w->job->along))
        kept++;
    kernel_describe(w, index, scope);
    describe_parts(w, index, false, scope);
    describe_room_for_loads(w, 40, scope);
    scope_flag(scope, "dealt", dealt);
    set_taken(scope, "segments",
              &(struct text){
                  .data = kernel_extent(w->job, sweep->outer + kept, sweep->outer_count - kept)});
    scope_set(scope, "launch", "Launch %s of %d threads for each row.",
              label_count(w->tactic.row_blocks, "block").text, w->tactic.block);
}

static void emit(const struct writing *w) {
    steps_emit(w, "array_split.cu", describe);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    const int64_t length = size_product(&size, launches->domain.stretches[STRETCH_ROW].dims);
    if (t->schedule == SCHEDULE_split)
        text_addf(out,
                  "Each run of %" PRId64
                  " elements is split among %d blocks, so that even a few rows fill the GPU.",
                  length, t->row_blocks);
    else
        text_addf(out,
                  "Each row is several segments of %" PRId64
                  " elements, which are dealt out to %s. Each segment has %s.",
                  length, label_count(t->row_blocks, "block").text,
                  label_count(t->row_threads, "thread").text);
    steps_narrate(launches, out);
}

const struct schedule schedule_split = {split_applies, settle_split, refuses, propose,
                                        plan,          emit,         narrate, group};
const struct schedule schedule_segments = {segments_apply, NULL, refuses, propose,
                                           plan,           emit, narrate, group};
