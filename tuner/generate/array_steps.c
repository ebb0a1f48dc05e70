/* Totals of rows that several blocks share. Each pass takes two launches: the blocks of the first
 * leave their totals in the workspace, and the second combines those in a fixed order. A last one
 * runs the body on the elements, if that needs the totals. No block ever waits for another. */
#include "generate/schedule.h"

static int count_of(const struct job *job) {
    return 2 * array_passes(job) + finishes_apart(job);
}

bool steps_fit(const struct job *job) {
    return count_of(job) <= MAX_STEPS;
}

static struct tactic concluding(const struct tactic *t) {
    const int threads = doubling_for(t->row_blocks / 8, 1, 512);
    return (struct tactic){t->schedule,
                           .width = 1,
                           .vectors = 1,
                           .row_threads = threads,
                           .block = MAX(threads, 128),
                           .row_blocks = 1};
}

void steps_plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                struct plan *result) {
    const struct tactic last = concluding(t);
    const struct sweep rows = sweep_by_rows(job, sweep);
    struct step both[] = {result->steps[0], {.block = {last.block, 1, 1}, .folded = 1}};
    plan_by_rows(&last, &rows, &both[1]);
    result->step_count = count_of(job);
    result->spares_scratch = false;
    for (int i = 0; i < result->step_count; i++) {
        result->steps[i] = both[i % 2];
        result->steps[i].entry = i;
        result->steps[i].overlaps = i > 0;
    }
    result->domain.stretches[STRETCH_REST] = (struct stretch){
        .dims = rows.outer_dims, .most = MIN(scratch_slots(job) / t->row_blocks, MOST_SHARED_ROWS)};
}

static void describe_conclusion(struct writing *w, bool hands_on, struct scope *scope) {
    w->tactic = concluding(&w->tactic);
    w->sweep = sweep_by_rows(w->job, &w->sweep);
    kernel_describe(w, "long long", scope);
    describe_row_launch(w, scope);
    scope_flag(scope, "hands_on", hands_on);
}

void steps_emit_one(const struct writing *w, const char *file,
                    void (*describe)(const struct writing *, struct scope *)) {
    struct scope scope = {0};
    describe(w, &scope);
    scope_flag(w->needs, "cascades", true);
    for (int pass = 0; pass < array_passes(w->job); pass++)
        add_looped_pass(w->job, &scope, pass);
    scope_flag(&scope, "writes_elements", !w->job->total_count || finishes_apart(w->job));
    kernel_add(w, "", file, &scope);
}

void steps_emit(const struct writing *variant, const char *file,
                void (*describe)(const struct writing *, struct scope *)) {
    const struct job *job = variant->job;
    const int count = count_of(job), passes = array_passes(job);
    scope_flag(variant->needs, "chained", true);
    scope_flag(variant->needs, "cascades", true);
    for (int step = 0; step < count; step++) {
        const int pass = step / 2;
        const bool concludes = step % 2, finishes = pass == passes;
        struct writing w = *variant;
        struct scope scope = {0};
        if (concludes)
            describe_conclusion(&w, step + 1 < count, &scope);
        else
            describe(&w, &scope);
        if (!finishes)
            add_looped_pass(job, &scope, pass);
        array_describe_row_inouts(job, &scope, "olds");
        scope_flag(&scope, "chained", true);
        scope_flag(&scope, "recalls", pass > 0);
        scope_flag(&scope, "is_last", pass + 1 == passes);
        scope_flag(&scope, "restores", finishes);
        scope_flag(&scope, "writes_elements", finishes);
        scope_set(&scope, "step", "%d", step + 1);
        scope_set(&scope, "step_count", "%d", count);
        scope_set(&scope, "step_parts", "%d", variant->tactic.row_blocks);
        scope_set(&scope, "step_purpose",
                  concludes  ? "the blocks' totals become those of the rows."
                  : finishes ? "the body runs on each element."
                             : "each block leaves the totals of its part in the workspace.");
        scope_set(&scope, "slot_bytes", "%d", pass_bytes(job, pass));
        scope_set(&scope, "totals_bytes", "%d", totals_bytes(job));
        scope_set(&scope, "concluded_at", "%lld", (long long)scratch_concluded_at(job));
        kernel_add(&w, label_format("_step%d", step + 1).text,
                   concludes ? "array_conclude.cu" : file, &scope);
    }
}

void steps_narrate(const struct plan *launches, struct text *out) {
    if (launches->step_count > 1)
        text_addf(out, " It takes %d launches, since the blocks' totals meet in the workspace.",
                  (int)launches->step_count);
}
