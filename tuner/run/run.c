#include "run/run.h"

#include <stdlib.h>

#include "run/budget/pace.h"
#include "run/caveats.h"
#include "run/journal.h"
#include "run/opening.h"
#include "run/port.h"
#include "run/refine.h"
#include "run/tune.h"
#include "search/strategies.h"

enum { MAX_REFINEMENTS = 100 };

static bool visit_size(struct session *session, struct size size, size_t sizes_left,
                       gt_error *err) {
    struct run_result *result = session->result;
    struct size_result *size_result = PUSH(result->sizes, result->size_count);
    const struct given_layout *given = job_layout(session->job, size);
    size_result->size = size;
    size_result->layout = given ? arena_string(&result->arena, given->json) : NULL;
    session->progress.size_number = result->size_count;
    session->progress.size_count = result->size_count + sizes_left - 1;
    if (session->pace.ran_out ||
        (!session->finals_only && pace_is_spent(&session->pace) && result->size_count > 1)) {
        size_result->skipped = "the time budget was spent";
        return true;
    }
    pace_begin_size(&session->pace, sizes_left);
    return tune_size(session, size_result, err);
}

static void list_sizes(struct session *session) {
    const struct run_options *options = session->options;
    const size_t count = options->sizes ? options->size_count : session->job->size_count;
    session->sizes =
        arena_own(&session->arena, mem_copy(options->sizes ? options->sizes : session->job->sizes,
                                            count * sizeof(struct size)));
    session->size_count = sizes_sort(session->sizes, count);
}

static bool tune_sizes(struct session *session, gt_error *err) {
    for (size_t i = 0; i < session->size_count; i++)
        if (!visit_size(session, session->sizes[i], session->size_count - i, err))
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
    if (session->options->refine && !session->job->contract.multiple[0]) {
        session_notice(session, "the script promises no other sizes, so --refine adds none; "
                                "any_size or size_multiple would");
        return true;
    }
    for (int added = 0; session->options->refine; added++) {
        struct size size;
        if (!refine_next(session, &size, err))
            return false;
        if (!size.dim[0] || pace_is_spent(&session->pace))
            break;
        if (added == MAX_REFINEMENTS) {
            session_notice(session, "--refine stopped after %d sizes; run it again for more",
                           added);
            break;
        }
        journal_begin_write(session);
        rules_add_size(&session->rules, size);
        if (!db_end(session->db, err) || !visit_size(session, size, 1, err))
            return false;
    }
    return true;
}

static bool keep_ptx(struct session *session, gt_error *err) {
    session->pace.ran_out = false;
    if (port_chosen(session, err))
        return true;
    if (!pace_has_cut(&session->pace, err))
        return false;
    session_notice(session, "the time budget ran out before the winners had PTX, which other GPUs "
                            "need; a run with --strategy none adds it");
    error_clear(err);
    return true;
}

static bool finish(struct session *session, gt_error *err) {
    session->progress.sizes_are_over = true;
    session->bench->calls->release(session->bench);
    if (session->toolchain.compiler && compiler_cache_trouble(session->toolchain.compiler))
        session_notice(session, "compiled code was not cached: %s",
                       compiler_cache_trouble(session->toolchain.compiler));
    toolchain_stop(&session->toolchain);
    return journal_conclude(session, err) && keep_ptx(session, err);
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
    struct session session = {.job = job,
                              .options = options,
                              .listener = listener,
                              .result = result,
                              .finals_only = options->finals_only};
    list_sizes(&session);
    const bool ok = session_open(&session, db_path, err) && tune_sizes(&session, err) &&
                    check_allowed(&session, err) &&
                    (options->screening_only || (refine(&session, err) && finish(&session, err) &&
                                                 caveats_mention(&session, err)));
    session_close(&session);
    return ok;
}

void run_result_free(struct run_result *result) {
    free(result->sizes);
    arena_free(&result->arena);
}
