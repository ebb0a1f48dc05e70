#include "generate/schedule.h"

#include <stdlib.h>

bool rows_are_dense(const struct job *job) {
    bool along = false;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        along |= argument_is_whole(job, a) && a->unit & job->along;
    return job->total_count && (along || !array_across(job));
}

bool rows_apply(const struct job *job) {
    return rows_are_dense(job) && !array_scans(job);
}

bool finishes_apart(const struct job *job) {
    return array_writes_elements(job) && !body_is_per_row(job);
}

const char *cluster_refusal(const struct job *job, const struct tactic *tactic,
                            const struct sweep *sweep) {
    (void)job, (void)sweep;
    if (tactic->row_blocks > MAX_CLUSTER)
        return "a cluster has at most 16 blocks";
    return tactic->row_blocks > 1 && (tactic->block != tactic->row_threads || tactic->block < 64)
               ? "with row_blocks, block_size must be row_threads, and at least 64"
               : NULL;
}

void plan_by_rows(const struct tactic *t, const struct sweep *sweep, struct step *step) {
    step->covers[1] = sweep->outer_dims;
    step->tile[0] = (int64_t)tactic_sharers(t) * t->vectors * t->width;
    step->tile[1] = t->block / t->row_threads;
    step->tile[2] = 1;
    for (int axis = 0; tactic_has_cluster(t) && axis < 3; axis++)
        step->cluster[axis] = axis ? 1 : t->row_blocks;
}

void describe_parts(const struct writing *w, const char *index, bool defers, struct scope *scope) {
    kernel_describe_part(w, "vector", index, defers, scope_append(scope, "parts"));
    kernel_describe_part(w, "vector", index, defers, scope_append(scope, "vectors"));
    if (w->tactic.edges != EDGES_PEELED)
        return;
    kernel_describe_part(w, "single", index, false, scope_append(scope, "parts"));
    kernel_describe_part(w, "single", index, false, scope_append(scope, "singles"));
}

void describe_prefetches(const struct writing *w, struct scope *scope) {
    for (size_t i = 0; i < w->job->argument_count; i++) {
        const struct argument *argument = &w->job->arguments[i];
        if (w->sweep.manners[i] < MANNER_DENSE || argument->role == ROLE_OUTPUT)
            continue;
        const bool warmed = w->job->total_count && !totals_name(w->job, argument->name) &&
                            !(argument_dims(argument) & w->sweep.outer_dims);
        if (!w->emission->chained && !warmed)
            continue;
        scope_flag(w->needs, "prefetching", true);
        struct scope *item = scope_append(scope, "prefetches");
        char *offset =
            kernel_offset(w, argument, w->sweep.manners[i] == MANNER_STAGED ? "turned" : "vector");
        scope_set(item, "arg", "%s", argument->name);
        scope_set(item, "offset", "%s", offset);
        free(offset);
    }
}

void describe_row_launch(const struct writing *w, struct scope *scope) {
    const struct tactic *t = &w->tactic;
    if (t->row_blocks > 1) {
        scope_flag(scope, "cluster", true);
        scope_flag(w->needs, "clusters", true);
        scope_set(scope, "launch", "Launch a cluster of %d blocks of %d threads for each row.",
                  t->row_blocks, t->block);
    } else if (t->block > t->row_threads) {
        scope_set(scope, "launch", "Launch a block of %d threads for each %d rows.", t->block,
                  t->block / t->row_threads);
    } else {
        scope_set(scope, "launch", "Launch a block of %d threads for each row.", t->block);
    }
}

void describe_registers(const struct writing *w, int wanted, struct scope *scope) {
    const int block = w->tactic.block,
              registers = MIN(MIN((wanted + 7) / 8 * 8, 256), 65536 / block);
    scope_set(scope, "bounds", "%d, (gt::BLOCKS_WITH<%d, %d>)", block, block, registers);
    scope_flag(w->needs, "caps", true);
}

int loaded_bytes(const struct job *job) {
    int bytes = 0;
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        bytes += a->role != ROLE_OUTPUT && argument_dims(a) & job->along ? a->type->bytes : 0;
    return MAX(bytes, 1);
}

void describe_room_for_loads(const struct writing *w, int others, struct scope *scope) {
    const int64_t bytes = (int64_t)w->tactic.width * loaded_bytes(w->job);
    describe_registers(w, w->tactic.vectors * (int)ceiling_of(bytes, 4) + others, scope);
}

struct scope *add_pass(struct scope *scope, int pass) {
    struct scope *item = scope_append(scope, "passes");
    scope_set(item, "pass", "%d", pass);
    scope_flag(item, "is_first", pass == 0);
    return item;
}

void add_looped_pass(const struct job *job, struct scope *scope, int pass) {
    const bool last = pass + 1 == array_passes(job);
    scope_flag(add_pass(scope, pass), "stores",
               last && array_writes_elements(job) && !finishes_apart(job));
}

void narrate_row_threads(const struct tactic *t, struct text *out) {
    if (t->row_blocks > 1)
        text_addf(out, "a cluster of %d blocks of %d threads, which send each other their totals.",
                  t->row_blocks, t->row_threads);
    else if (t->row_threads == 1)
        text_add(out, "one thread.");
    else
        text_addf(out, "%d threads, whose totals meet %s.", t->row_threads,
                  t->row_threads > 32 ? "in shared memory" : "within their warp");
}
