/* The columns schedule, for totals along dims in which the arrays are not dense. Vectors lie across
 * the rows, so each lane keeps the totals of a row of its own. */
#include <inttypes.h>

#include "generate/schedule.h"

enum { MOST_SHARED = 16 << 10 };

static bool applies(const struct job *job) {
    return job->total_count && array_across(job) && !array_scans(job);
}

void columns_group(const struct job *job, struct sweep *sweep) {
    sweep_add(sweep, job->along, true);
    sweep_add(sweep, array_across(job), true);
    sweep->counted--;
}

const char *columns_refusal(const struct job *job, const struct tactic *t,
                            const struct sweep *sweep) {
    (void)sweep;
    for (int pass = 0; t->row_threads > 1 && pass < array_passes(job); pass++)
        if (t->block * pass_bytes(job, pass) > MOST_SHARED)
            return "the totals of so many threads need more than 16 KiB of shared memory";
    return t->row_blocks > 1 && !array_scans(job) && !steps_fit(job)
               ? "with row_blocks, these totals would need more than eight launches"
               : NULL;
}

void columns_plan_step(const struct tactic *t, const struct sweep *sweep, struct plan *result) {
    result->steps[0] = (struct step){.block = {t->block, 1, 1},
                                     .covers = {sweep->inner, 0, sweep->outer_dims},
                                     .tile = {(int64_t)t->block / t->row_threads * t->width,
                                              (int64_t)t->row_threads * t->vectors, 1},
                                     .folded = t->row_blocks};
    result->domain.stretches[STRETCH_ROW].most = LONGEST_BRIEF_ROW;
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    columns_plan_step(t, sweep, result);
    if (t->row_blocks > 1)
        steps_plan(job, t, sweep, result);
}

/* A few columns get exactly as many threads side by side, so that a warp's loads have no gaps. */
void columns_fit(const struct occasion *occasion, struct tactic *t, int block, int bytes) {
    const struct job *job = occasion->job;
    const struct sweep sweep = sweep_of(job, t);
    const struct size *size = &occasion->arrangement.call.size;
    const int64_t count = size_product(size, sweep.inner) / t->width;
    const int vector_bytes = t->width * job->arguments[MAX(sweep.leader, 0)].type->bytes;
    const int needed = doubling_for(size_product(size, job->along) / t->vectors, 1, block);
    int across = doubling_for(MIN(count, bytes / vector_bytes), block / needed, block);
    t->row_threads = block / across;
    if (count > 0 && count < across && t->row_threads * count % 32 == 0)
        across = (int)count;
    t->block = across * t->row_threads;
    while (columns_refusal(job, t, &sweep) && t->block % 64 == 0 && t->row_threads > 1) {
        t->block /= 2;
        t->row_threads /= 2;
    }
}

int64_t columns_blocks(const struct occasion *occasion, const struct tactic *t) {
    const struct sweep sweep = sweep_of(occasion->job, t);
    const struct size *size = &occasion->arrangement.call.size;
    return ceiling_of(size_product(size, sweep.inner),
                      (int64_t)t->block / t->row_threads * t->width) *
           size_product(size, sweep.outer_dims);
}

static void offer_parts(const struct occasion *occasion, struct tactic t, int bytes, int waves) {
    const struct job *job = occasion->job;
    const struct size *size = &occasion->arrangement.call.size;
    columns_fit(occasion, &t, 256, bytes);
    const int64_t rounds = size_product(size, job->along) / ((int64_t)t.row_threads * t.vectors);
    const int64_t room = scratch_slots(job) / size_product(size, all_dims(job) & ~job->along);
    const int64_t wanted =
        (int64_t)waves * occasion->device->sm_count / columns_blocks(occasion, &t);
    t.row_blocks = doubling_for(MIN(MIN(wanted, rounds), room) / 2 + 1, 1, MAX_PARTS);
    occasion_offer(occasion, t);
}

/* One launch does, if narrow blocks are enough to fill the GPU. */
static void offer_alone(const struct occasion *occasion, struct tactic t, int block, int bytes) {
    const int64_t elements = occasion->arrangement.call.elements;
    columns_fit(occasion, &t, block, bytes);
    if (columns_blocks(occasion, &t) >= MIN(occasion->device->sm_count / 4, elements >> 16))
        occasion_offer(occasion, t);
}

static void propose(const struct occasion *occasion, struct tactic base) {
    struct tactic t, lenient;
    sweep_cuts(occasion, base, &t, &lenient);
    const int64_t length = size_product(&occasion->arrangement.call.size, occasion->job->along);
    const int widest = MIN(t.width, 8);
    base.vectors = (int)MIN(length, 8);
    offer_parts(occasion, base, 128, 8); /* for any width and alignment */
    t.width = widest;
    t.vectors = (int)MIN(length, 4);
    offer_parts(occasion, t, 512, 4);
    for (t.vectors = widest > 1 ? 4 : 8;
         !base.apart && t.vectors <= (widest > 1 ? 8 : 16) && t.vectors <= length; t.vectors *= 2) {
        for (int waves = 2; waves <= 8; waves *= 2) {
            offer_parts(occasion, t, 128, waves);
            offer_parts(occasion, t, 512, waves);
        }
        for (int bytes = 16; bytes <= 128; bytes *= 2) {
            offer_alone(occasion, t, 512, bytes);
            offer_alone(occasion, t, 1024, bytes);
        }
    }
}

static void describe(const struct writing *w, struct scope *scope) {
    const struct tactic *t = &w->tactic;
    kernel_describe(w, "int", scope);
    describe_parts(w, "int", false, scope);
    describe_room_for_loads(w, 16 + t->width * (pass_bytes(w->job, 0) + totals_bytes(w->job)) / 4,
                            scope);
    kernel_set_totals(scope, "totals[lane]");
    scope_flag(w->needs, "teams", true);
    scope_flag(w->needs, "across_vectors", true);
    scope_set(scope, "launch", "Launch %s of %d threads for each %d rows that lie side by side.",
              label_count(t->row_blocks, "block").text, t->block,
              t->block / t->row_threads * t->width);
}

static void emit(const struct writing *w) {
    (w->tactic.row_blocks > 1 ? steps_emit : steps_emit_one)(w, "array_columns.cu", describe);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    text_addf(out,
              "The totals run along %" PRId64
              " elements that lie apart in memory, so a block takes %" PRId64
              " such columns side by side. Each has %s",
              size_product(&size, launches->domain.stretches[STRETCH_ROW].dims),
              launches->steps[0].tile[0], label_count(t->row_threads, "thread").text);
    text_addf(out, t->row_blocks > 1 ? " in each of %d blocks." : ".", t->row_blocks);
    steps_narrate(launches, out);
}

const struct schedule schedule_columns = {applies, NULL, columns_refusal, propose,
                                          plan,    emit, narrate,         columns_group};
