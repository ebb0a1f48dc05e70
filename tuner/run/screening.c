#include "run/screening.h"

#include <inttypes.h>

#include "run/budget/pace.h"
#include "run/budget/timed.h"
#include "run/hints.h"
#include "run/journal.h"
#include "run/trial.h"
#include "search/strategies.h"

static bool request_from(struct session *session, const struct search *search, size_t first,
                         size_t limit, gt_error *err) {
    for (size_t i = first; i < MIN(search->proposed_count, limit); i++)
        if (!trial_request(session, variants_at(&session->variants, search->proposed[i]),
                           &(struct trial){0}, err))
            return false;
    return true;
}

/* Proposals stay ahead of the trials, so that the cores compile while the GPU measures. */
static bool top_up(struct session *session, struct search *search, size_t tried, size_t limit,
                   gt_error *err) {
    enum { UNBOUNDED_BATCH = 1024 };
    const size_t batch = search->strategy->batch ? search->strategy->batch : UNBOUNDED_BATCH;
    for (size_t before = SIZE_MAX; before != search->proposed_count &&
                                   search->proposed_count <= tried + search_lead(search, batch) &&
                                   search->proposed_count < limit;) {
        before = search->proposed_count;
        if (!search_propose(search, MIN(batch, limit - before), err) ||
            !request_from(session, search, before, limit, err))
            return false;
    }
    return true;
}

static size_t count_own(const struct session *session, const struct stage *stage) {
    size_t count = 0;
    for (size_t i = 0; i < stage->entry_count; i++)
        count += session_owns(session, stage->entries[i]->variant->point);
    return count;
}

/* Where the search does not look at the times, many configs need not keep their order. */
static bool goes_in_groups(const struct session *session, const struct search *search) {
    enum { FROM = 64 };
    return session->bench->live && !search->strategy->batch && search->proposed_count >= FROM;
}

/* Moves some that have compiled to the front of those not yet tried, and counts them. */
static bool gather_group(struct session *session, struct search *search, size_t tried,
                         size_t *count, gt_error *err) {
    uint64_t *open = search->proposed + tried;
    for (*count = 0;;) {
        for (size_t i = 0; tried + i < search->proposed_count && *count < TRIAL_MOST_IN_GROUP;
             i++) {
            const uint64_t point = open[i];
            struct variant *variant = variants_at(&session->variants, point);
            if (!variant->code && !trial_request(session, variant, &(struct trial){0}, err))
                return false;
            if (!variant->code || code_is_done(variant->code)) {
                memmove(open + *count + 1, open + *count, (i - *count) * sizeof *open);
                open[(*count)++] = point;
            }
        }
        if (*count)
            return true;
        if (!pace_check(session, err) || !journal_save(session, false, err) ||
            !compiler_advance(session->toolchain.compiler, 0.05, err))
            return false;
    }
}

static bool try_proposals(struct session *session, struct stage *stage, struct search *search,
                          size_t limit, gt_error *err) {
    const size_t untried = stage->pool.count - MIN(stage->pool.count, count_own(session, stage));
    if (!request_from(session, search, 0, limit, err)) /* those that were seated */
        return false;
    for (size_t tried = 0, count = 1; tried < limit; tried += count) {
        session_progress(session, "trying", tried, MIN(limit, untried));
        if (!top_up(session, search, tried, limit, err))
            return false;
        if (tried == search->proposed_count)
            break;
        if (!trial_step_aside(session, search->proposed + tried, search->proposed_count - tried,
                              err) ||
            !trial_prepare(session, stage, err))
            return false;
        if (stage->result->skipped)
            break;
        if ((goes_in_groups(session, search) &&
             !gather_group(session, search, tried, &count, err)) ||
            !trial_add(session, search, search->proposed + tried, count, err))
            return false;
    }
    return true;
}

static size_t own_part(const struct session *session, size_t total) {
    return share_of(session->options->card, share_of(session->options->shard, total));
}

/* Stored trials count against the default budget, so a rerun adds nothing. */
static size_t default_limit(const struct session *session, const struct stage *stage) {
    const size_t part = own_part(session, RUN_DEFAULT_BUDGET);
    return stage->entry_count >= RUN_DEFAULT_BUDGET ? 0
                                                    : part - MIN(part, count_own(session, stage));
}

static bool plan_search(struct session *session, struct stage *stage, struct search *search,
                        size_t *limit, gt_error *err) {
    const struct run_options *options = session->options;
    const bool budgeted = options->budget.evaluations || options->budget.seconds > 0;
    const bool small =
        stage->pool.complete && stage->pool.count + stage->elsewhere <= RUN_EXHAUSTIVE_LIMIT;
    const char *name = options->strategy    ? options->strategy
                       : small && !budgeted ? "exhaustive"
                                            : "model";
    const bool exhaustive = text_equal(name, "exhaustive");
    if (exhaustive && !stage->pool.complete)
        return gt_fail(err, "%s: %" PRIu64 " combinations are too many for --strategy exhaustive",
                       session->job->path, space_points(&session->job->space));
    *limit =
        options->budget.evaluations ? own_part(session, options->budget.evaluations) : SIZE_MAX;
    if (!budgeted && !small && !exhaustive) {
        *limit = default_limit(session, stage);
        if (*limit && session->result->size_count == 1)
            session_notice(session,
                           "the space is large, so the search tries %d configs per size; "
                           "--budget changes that",
                           RUN_DEFAULT_BUDGET);
    }
    *search = (struct search){
        .pool = &stage->pool, .seed = options->seed, .budget = *limit == SIZE_MAX ? 0 : *limit};
    return strategy_find(name, &search->strategy, err);
}

/* Or a small budget would put a worse config in the winner's place. */
static bool seat_holder(struct session *session, struct stage *stage, struct search *search,
                        gt_error *err) {
    size_t position = SIZE_MAX;
    if (session->options->force && stage->holder &&
        !pool_extend(&stage->pool, stage->holder->point, &position, err))
        return false;
    if (position != SIZE_MAX && !search_is_taken(search, stage->holder->point))
        search_take(search, stage->holder->point);
    return true;
}

/* One that answers the calls which no other does is tried first, unless one such has been. */
static void seat_required(const struct session *session, const struct stage *stage,
                          struct search *search) {
    bool (*is_required)(const struct config *) = session->job->generator->is_required;
    size_t first = SIZE_MAX;
    for (size_t i = stage->pool.count; is_required && i-- > 0;) {
        struct config config;
        space_config(&session->job->space, stage->pool.points[i], &config);
        if (is_required(&config) && search_is_taken(search, stage->pool.points[i]))
            return;
        first = is_required(&config) ? i : first;
    }
    if (first != SIZE_MAX)
        search_take(search, stage->pool.points[first]);
}

/* A shortlist begins with its likeliest configs, which a search that may be cut off tries first. */
static void seat_likeliest(const struct session *session, const struct stage *stage,
                           struct search *search, size_t limit) {
    enum { LIKELIEST = 2 };
    for (size_t i = 0; session->job->generator->shortlist && i < MIN(stage->pool.count, LIKELIEST);
         i++)
        if (search->proposed_count < limit && !search_is_taken(search, stage->pool.points[i]))
            search_take(search, stage->pool.points[i]);
}

/* What a merge must have seen before it may call the size settled. A time budget sets no number, so
 * there it takes more than this shard's. */
static int64_t wanted_of_shards(const struct session *session, const struct stage *stage,
                                size_t limit) {
    const struct budget *budget = &session->options->budget;
    const size_t wanted = budget->evaluations   ? budget->evaluations
                          : budget->seconds > 0 ? stage->entry_count + 1
                          : limit == SIZE_MAX   ? SIZE_MAX
                                                : RUN_DEFAULT_BUDGET;
    return session->options->shard.count > 1 ? (int64_t)MIN(wanted, (size_t)stage->tuning.allowed)
                                             : 0;
}

bool screening_run(struct session *session, struct stage *stage, gt_error *err) {
    struct search search = {0};
    size_t limit = 0;
    bool ok = plan_search(session, stage, &search, &limit, err);
    for (size_t i = 0; ok && i < stage->entry_count; i++) {
        if (!session_owns(session, stage->entries[i]->variant->point))
            continue;
        const struct trial *trial = &stage->entries[i]->candidate.trial;
        search_observe(&search, stage->entries[i]->variant->point, trial_cost(trial));
        stage_note_screened(stage, trial);
    }
    ok = ok && (!limit || seat_holder(session, stage, &search, err));
    if (ok && limit)
        seat_required(session, stage, &search);
    if (ok)
        seat_likeliest(session, stage, &search, limit);
    ok =
        ok &&
        (!limit || !search.strategy->batch ||
         hints_gather(session, stage->tuning.size, &search, err)) &&
        (session->options->budget.seconds > 0 ? timed_screening(session, stage, &search, err)
                                              : try_proposals(session, stage, &search, limit, err));
    stage->tuning.wanted = wanted_of_shards(session, stage, limit);
    search_close(&search);
    return ok;
}
