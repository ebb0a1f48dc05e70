#include <stdlib.h>

#include "base/clock.h"
#include "db/edit.h"
#include "run/session.h"

enum { MAX_REFINEMENTS = 100 };

static bool tune_size(struct session *session, struct size size, size_t sizes_left, gt_error *err) {
    const double now_s = clock_now_s();
    struct run_result *result = session->result;
    struct size_result *size_result = PUSH(result->sizes, result->size_count);
    size_result->size = size;
    session->progress.size_number = result->size_count;
    session->progress.size_count = result->size_count + sizes_left - 1;
    if (!session->finals_only && session->deadline_s > 0 && now_s > session->deadline_s &&
        result->size_count > 1) {
        size_result->skipped = "the time budget was spent";
        return true;
    }
    /* Each size has an equal share of the time that is left, less some for its final. */
    const double share_s = 0.9 * (session->deadline_s - now_s) / (double)sizes_left;
    return stage_tune(session, size_result, session->deadline_s > 0 ? now_s + share_s : 0, err);
}

static bool tune_sizes(struct session *session, gt_error *err) {
    const struct run_options *options = session->options;
    size_t count = options->sizes ? options->size_count : session->job->size_count;
    struct size *sizes =
        arena_own(&session->arena, mem_copy(options->sizes ? options->sizes : session->job->sizes,
                                            count * sizeof *sizes));
    mem_sort(sizes, count, sizeof *sizes, size_order);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !size_equal(sizes[i], sizes[distinct - 1]))
            sizes[distinct++] = sizes[i];
    for (size_t i = 0; i < distinct; i++)
        if (!tune_size(session, sizes[i], distinct - i, err))
            return false;
    return true;
}

static bool check_allowed(const struct session *session, gt_error *err) {
    const struct run_result *result = session->result;
    for (size_t i = 0; i < result->size_count; i++)
        if (!result->sizes[i].empty)
            return true;
    return gt_fail(err, "%s: %s", session->job->path, result->sizes[0].skipped);
}

static bool refine(struct session *session, gt_error *err) {
    session->finals_only = false;
    if (session->options->refine && !session->bench->live) {
        session_notice(session, "a recording has no further sizes, so --refine adds none");
        return true;
    }
    for (int added = 0; session->options->refine; added++) {
        struct size size;
        if (!refine_next(session, &size, err))
            return false;
        if (!size.dim[0] || (session->deadline_s > 0 && clock_now_s() > session->deadline_s))
            break;
        if (added == MAX_REFINEMENTS) {
            session_notice(session, "--refine stopped after %d sizes; run it again for more",
                           added);
            break;
        }
        if (!tune_size(session, size, 1, err))
            return false;
    }
    return true;
}

/* Otherwise the table would pass for what applications get. */
static bool mention_pins(struct session *session, gt_error *err) {
    db_begin_read(session->db);
    if (db_is_pinned(session->db, session->series))
        session_notice(
            session,
            "%s is pinned, which overrides these winners; `gridtune pin --clear` undoes that",
            session->series->name);
    return db_end(session->db, err);
}

static bool finish(struct session *session, gt_error *err) {
    session->progress.sizes_are_over = true;
    session->bench->calls->release(session->bench);
    if (session->compiler && compiler_cache_trouble(session->compiler))
        session_notice(session, "compiled code was not cached: %s",
                       compiler_cache_trouble(session->compiler));
    return journal_conclude(session, err) && toolchain_port(session, err) &&
           mention_pins(session, err);
}

bool run_check(const struct job *job, const struct run_options *options, gt_error *err) {
    const struct strategy *strategy = NULL;
    if (!options->sizes && !job->size_count)
        return gt_fail(err, "%s names no sizes; add them to it, or give them with --sizes",
                       job->path);
    if (options->refine && options->shard.count > 1)
        return gt_fail(err,
                       "--refine needs the winners of all shards; use it after `gridtune merge`");
    return !options->strategy || strategy_find(options->strategy, &strategy, err);
}

bool run_tune(struct job *job, const char *db_path, const struct run_options *options,
              struct run_listener listener, struct run_result *result, gt_error *err) {
    if (!run_check(job, options, err))
        return false;
    struct session session = {
        .job = job,
        .options = options,
        .listener = listener,
        .result = result,
        .finals_only = options->finals_only,
        .deadline_s = options->budget.seconds > 0 ? clock_now_s() + options->budget.seconds : 0};
    const bool ok = session_open(&session, db_path, err) && tune_sizes(&session, err) &&
                    check_allowed(&session, err) &&
                    (options->heats_only || (refine(&session, err) && finish(&session, err)));
    session_close(&session);
    return ok;
}

void run_result_free(struct run_result *result) {
    free(result->sizes);
    arena_free(&result->arena);
}
