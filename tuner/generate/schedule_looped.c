/* The schedules that read a row again for each pass, so that it may have any length: `looped`
 * within one block or cluster, `split` among any number of blocks with a launch for each pass, and
 * for a script with totals `general`, which is `looped` with no assumptions. */
#include <inttypes.h>

#include "generate/schedule.h"

static void describe_loops(const struct writing *w, struct scope *scope) {
    kernel_describe(w, "long long", scope);
    describe_parts(w, "long long", false, scope);
    scope_flag(scope, "writes_elements", array_writes(w->job, true) && !body_is_per_row(w->job));
}

static struct scope *add_loop(const struct writing *w, struct scope *scope, int pass) {
    struct scope *item = add_pass(scope, pass);
    const bool last = pass + 1 == array_passes(w->job);
    scope_flag(item, "stores", last && array_writes(w->job, true) && body_is_per_row(w->job));
    return item;
}

void looped_emit(const struct writing *w) {
    struct scope scope = {0};
    describe_loops(w, &scope);
    describe_row_launch(w, &scope);
    scope_flag(&scope, "concludes", true);
    scope_flag(&scope, "one_round", w->tactic.schedule != SCHEDULE_general);
    for (int pass = 0; pass < array_passes(w->job); pass++)
        add_loop(w, &scope, pass);
    kernel_add(w, "", "array_looped.cu", &scope);
}

static void settle_looped(const struct job *job, struct tactic *tactic) {
    (void)job;
    tactic->turned = tactic->capped = false;
}

static void plan_looped(const struct job *job, const struct tactic *t, const struct sweep *sweep,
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
static void propose_looped(const struct occasion *occasion, struct tactic base) {
    struct tactic whole, lenient;
    sweep_cuts(occasion, base, &whole, &lenient);
    const bool peels = lenient.width > whole.width;
    const struct sweep sweep = sweep_of(occasion->job, &base);
    const bool is_long = size_product(&occasion->arrangement.call.size, sweep.row_dims) > 8192;
    offer_loops(occasion, lenient, peels && !base.apart);
    if (!peels && (is_long || !array_writes(occasion->job, true) || lenient.width == 1))
        offer_loops(occasion, whole, !base.apart);
}

static void narrate_looped(const struct tactic *t, const struct plan *launches, struct size size,
                           struct text *out) {
    text_addf(out, "Each row of %" PRId64 " elements is looped over, %" PRId64 " at a time, by ",
              size_product(&size, launches->domain.stretches[0].dims), launches->steps[0].tile[0]);
    narrate_row_threads(t, out);
    text_add(out, " Any further pass reads it again, from L2 if it is still there.");
}

const struct schedule schedule_looped = {rows_are_dense, settle_looped, cluster_refusal,
                                         propose_looped, plan_looped,   looped_emit,
                                         narrate_looped};

/* In its last step one block would write an inout of the row while others have yet to read it. */
static bool split_applies(const struct job *job) {
    bool shares_inout = false;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        shares_inout |= a->role == ROLE_INOUT && !argument_is_whole(job, a);
    return rows_are_dense(job) && array_passes(job) < MAX_STEPS &&
           !(shares_inout && array_writes(job, true) && !body_is_per_row(job));
}

static void settle_split(const struct job *job, struct tactic *tactic) {
    (void)job;
    tactic->turned = tactic->capped = false;
    tactic->block = tactic->row_threads = MAX(tactic->row_threads, 32);
}

static int last_step_blocks(const struct job *job, const struct tactic *t) {
    return array_writes(job, true) && !body_is_per_row(job) ? t->row_blocks : 1;
}

static void plan_split(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                       struct plan *result) {
    struct step step = result->steps[0];
    plan_by_rows(t, sweep, &step);
    memset(step.cluster, 0, sizeof step.cluster);
    result->step_count = array_passes(job) + 1;
    result->spares_scratch = false;
    for (; step.entry < result->step_count; step.entry++) {
        step.folded =
            step.entry + 1 < result->step_count ? t->row_blocks : last_step_blocks(job, t);
        result->steps[step.entry] = step;
    }
    result->domain.stretches[2] =
        (struct stretch){.dims = sweep->outer_dims, .most = SPLIT_SLOTS / t->row_blocks};
}

static void offer_splits(const struct occasion *occasion, struct tactic t, bool thorough) {
    const struct sweep sweep = sweep_of(occasion->job, &t);
    const int64_t rows = size_product(&occasion->arrangement.call.size, sweep.outer_dims);
    const int64_t count = size_product(&occasion->arrangement.call.size, sweep.row_dims) / t.width;
    t.block = t.row_threads = 256;
    for (int waves = thorough ? 2 : 4; count >= 2048 && waves <= (thorough ? 8 : 4); waves *= 2) {
        t.row_blocks =
            doubling_for(MIN(waves * occasion->device->sm_count / rows, count / 256), 1, 1024);
        t.vectors = (int)MIN(4, ceiling_of(count, 256 * (int64_t)t.row_blocks));
        if (t.row_blocks > 2)
            occasion_offer(occasion, t);
    }
}

static void propose_split(const struct occasion *occasion, struct tactic base) {
    struct tactic whole, lenient;
    sweep_cuts(occasion, base, &whole, &lenient);
    const bool peels = lenient.width > whole.width;
    offer_splits(occasion, lenient, peels && !base.apart);
    if (!peels)
        offer_splits(occasion, whole, !base.apart);
}

static int slot_bytes(const struct job *job, int pass) {
    int bytes = 0;
    for (size_t i = 0; i < job->total_count; i++)
        bytes += job->totals[i].pass != pass ? 0 : job->totals[i].lanes > 2 ? 32 : 16;
    return bytes;
}

static void emit_split(const struct writing *variant) {
    const struct job *job = variant->job;
    const int passes = array_passes(job);
    for (int step = 0; step <= passes; step++) {
        struct writing w = *variant;
        struct scope scope = {0};
        w.tactic.row_blocks =
            step < passes ? w.tactic.row_blocks : last_step_blocks(job, &w.tactic);
        describe_loops(&w, &scope);
        for (int pass = 0, at = 0; pass <= step && pass < passes;
             at += SPLIT_SLOTS * slot_bytes(job, pass++)) {
            struct scope *item = add_loop(&w, &scope, pass);
            scope_flag(item, pass < step ? "is_stored" : "is_handed_on", true);
            scope_set(item, "slot_bytes", "%d", slot_bytes(job, pass));
            scope_set(item, "slots_at", "%d", at);
        }
        scope_flag(&scope, "split", true);
        scope_flag(&scope, "one_round", true);
        scope_flag(&scope, "concludes", step == passes);
        scope_set(&scope, "split_parts", "%d", variant->tactic.row_blocks);
        scope_set(&scope, "step", "%d", step + 1);
        scope_set(&scope, "step_count", "%d", passes + 1);
        scope_set(&scope, "launch", "Launch %d x rows blocks of %d threads, for at most %d rows.",
                  w.tactic.row_blocks, w.tactic.block, SPLIT_SLOTS / variant->tactic.row_blocks);
        kernel_add(&w, label_format("_step%d", step + 1).text, "array_looped.cu", &scope);
    }
}

static void narrate_split(const struct tactic *t, const struct plan *launches, struct size size,
                          struct text *out) {
    text_addf(
        out,
        "Each row of %" PRId64
        " elements is split among %d blocks, so that even a few rows fill the GPU. "
        "It takes %d launches, each of which leaves its totals in the workspace for the next.",
        size_product(&size, launches->domain.stretches[0].dims), t->row_blocks,
        (int)launches->step_count);
}

const struct schedule schedule_split = {split_applies, settle_split, NULL,         propose_split,
                                        plan_split,    emit_split,   narrate_split};
