/* The list schedule, for scripts with one dim. Its arrays may come in any number of pieces, such as
 * all the tensors of a model, which it takes by the dozen in one launch. */
#include "dispatch/list.h"
#include "generate/schedule.h"

static int listed_count(const struct job *job) {
    int count = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        count += job->arguments[i].rank > 0;
    return count;
}

static bool applies(const struct job *job) {
    bool dense = job->rank == 1 && job->argument_count <= LIST_MOST_ARGUMENTS;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        dense &= !a->rank || a->unit;
    return dense && listed_count(job) && !array_halo_dims(job) && !array_scans(job) &&
           steps_fit(job);
}

static void settle(const struct job *job, struct tactic *tactic) {
    (void)job;
    tactic->row_threads = tactic->block;
    tactic->edges = tactic->width > 1 ? EDGES_PEELED : EDGES_NONE;
}

static void plan(const struct job *job, const struct tactic *t, const struct sweep *sweep,
                 struct plan *result) {
    struct step *step = result->steps;
    plan_by_rows(t, sweep, step);
    step->covers[0] = sweep->row_dims;
    step->listed = listed_count(job);
    result->domain.stretches[STRETCH_ROW].least = 0;
    if (!job->total_count)
        return;
    for (int axis = 0; axis < 3; axis++)
        step->grid[axis] = axis ? 1 : t->row_blocks;
    steps_plan(job, t, sweep, result);
}

static void propose(const struct occasion *occasion, struct tactic t) {
    const struct sweep sweep = sweep_of(occasion->job, &t);
    t.width = sweep_widest(occasion->job, &sweep, occasion->device);
    for (t.vectors = 1; t.vectors <= 4; t.vectors *= 2) {
        const int64_t tiles =
            occasion->arrangement.call.elements / ((int64_t)t.block * t.vectors * t.width);
        t.row_blocks = doubling_for(tiles, 256, MAX_PARTS);
        occasion_offer(occasion, t);
    }
}

static void describe(const struct writing *w, struct scope *scope) {
    const struct job *job = w->job;
    int word = 2;
    kernel_describe(w, "long long", scope);
    describe_parts(w, "long long", false, scope);
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->rank)
            add_assignment(scope, "pointers", a->name,
                           "gt::opaque((decltype(%s_ptr))piece[%d] - start)", a->name, word++);
        else if (a->role != ROLE_SCALAR)
            add_assignment(scope, "pointers", a->name, "%s_ptr", a->name);
    scope_set(scope, "listed", "%d", listed_count(job));
    scope_set(scope, "more_parameters", ", const __grid_constant__ gt::List list");
    if (job->total_count)
        scope_set(scope, "launch", "Launch %d blocks of %d threads for each table of pieces.",
                  w->tactic.row_blocks, w->tactic.block);
    else
        scope_set(scope, "launch",
                  "Launch a block of %d threads for each of the table's tiles, of %d elements.",
                  w->tactic.block, w->tactic.block * w->tactic.vectors * w->tactic.width);
    scope_set(w->needs, "list_words", "%d", LIST_WORDS - 2);
    scope_flag(w->needs, "opaques", true);
}

static void emit(const struct writing *w) {
    (w->job->total_count ? steps_emit : steps_emit_one)(w, "array_list.cu", describe);
}

static void narrate(const struct tactic *t, const struct plan *launches, struct size size,
                    struct text *out) {
    (void)t, (void)size;
    text_addf(out,
              "This variant also takes lists of arrays. Each block looks up which array its %lld "
              "elements are in.",
              (long long)launches->steps[0].tile[0]);
    steps_narrate(launches, out);
}

const struct schedule schedule_list = {.applies = applies,
                                       .settle = settle,
                                       .propose = propose,
                                       .plan = plan,
                                       .emit = emit,
                                       .narrate = narrate};
