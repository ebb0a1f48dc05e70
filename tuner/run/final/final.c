#include "run/final/final.h"

#include <math.h>
#include <stdlib.h>

#include "base/process.h"
#include "run/budget/pace.h"
#include "run/final/foreign.h"
#include "run/final/metered.h"
#include "run/final/samples.h"
#include "run/rating.h"
#include "run/trial.h"
#include "search/race.h"

/* A finalist from an earlier run is verified again, as this run has compiled it. */
static bool check_field(struct session *session, struct runner *const *field, size_t count,
                        gt_error *err) {
    for (size_t i = 0; i < count; i++)
        if (!toolchain_request(&session->toolchain, ((struct entry *)field[i]->owner)->variant,
                               err))
            return false;
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = field[i]->owner;
        if (!entry->checked && !trial_check(session, entry, err))
            return false;
    }
    return true;
}

/* The gain is the lesser of those on either side, so that a step in the objective is none. */
static bool rate_runner(struct session *session, struct runner *runner, gt_error *err) {
    struct entry *entry = runner->owner;
    struct trial *trial = &entry->candidate.trial;
    double below = 0, above = 0;
    trial->time_us = runner->time_us;
    if (!rating_screened(session, entry, err))
        return false;
    runner->cost = trial->cost;
    if (!(trial->cost > 0))
        return true;
    if (!rating_cost(session, entry, trial->time_us / 1.01, trial->draw, &below, err) ||
        !rating_cost(session, entry, trial->time_us * 1.01, trial->draw, &above, err))
        return false;
    runner->gain = fmin(fabs(below / trial->cost - 1), fabs(above / trial->cost - 1)) / 0.01;
    return true;
}

/* A recording's own cost stands in the place of a time. */
static bool has_given_cost(const struct session *session, const struct trial *trial) {
    return trial->cost > 0 && !rating_applies(session);
}

static bool run_round(void *context, struct runner *const *field, size_t count, gt_error *err) {
    struct session *session = context;
    session_progress(session, "racing", 1, 1);
    if (!stop_check(err) || !check_field(session, field, count, err))
        return false;
    struct candidate **candidates = mem_alloc(count, sizeof(struct candidate *));
    size_t fit = 0;
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = field[i]->owner;
        if (entry->candidate.trial.outcome == TRIAL_OK)
            candidates[fit++] = &entry->candidate;
    }
    bool ok = !fit || session->bench->calls->sample(session->bench, candidates, fit, err);
    for (size_t i = 0; ok && i < count; i++) {
        const struct candidate *candidate = &((struct entry *)field[i]->owner)->candidate;
        field[i]->failed = candidate->trial.outcome != TRIAL_OK;
        if (field[i]->failed)
            continue;
        runner_add_sample(field[i], has_given_cost(session, &candidate->trial)
                                        ? candidate->trial.cost
                                        : candidate->sample_us);
        ok = !rating_applies(session) || rate_runner(session, field[i], err);
    }
    free(candidates);
    return ok;
}

static void take_results(const struct session *session, const struct runner *runners,
                         size_t count) {
    for (const struct runner *runner = runners; runner < runners + count; runner++) {
        struct entry *entry = runner->owner;
        struct trial *trial = &entry->candidate.trial;
        trial->standing = runner->standing;
        if (!runner->samples && !runner->failed)
            continue;
        entry->unsaved = true;
        if (runner->failed)
            trial->time_us = trial->cost = 0;
        else if (!has_given_cost(session, trial))
            trial->time_us = runner->time_us;
        trial->samples = runner->samples;
        if (session->bench->live) /* a recording brings its own */
            trial->spread = runner->spread;
    }
}

static bool time_reference(struct session *session, struct stage *stage, gt_error *err) {
    return samples_time(session, &stage->reference, 7, &(struct runner){0}, err);
}

static bool run_round_in_time(void *context, struct runner *const *field, size_t count,
                              gt_error *err) {
    struct session *session = context;
    double us = 0;
    for (size_t i = 0; i < count; i++)
        us += ((struct entry *)field[i]->owner)->candidate.trial.time_us;
    session->stage->hurried |= !pace_allows(&session->pace, us);
    return session->stage->hurried || run_round(session, field, count, err);
}

static bool race(struct session *session, struct stage *stage, struct entry **winner,
                 gt_error *err) {
    struct runner *runners = arena_alloc(&stage->arena, stage->entry_count, sizeof *runners);
    struct runner *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < stage->entry_count; i++) {
        struct entry *entry = stage->entries[i];
        const struct trial *trial = &entry->candidate.trial;
        const bool given = has_given_cost(session, trial);
        if (trial->outcome == TRIAL_OK && !entry->other_card)
            runners[count++] =
                (struct runner){.owner = entry,
                                .time_us = given ? trial->cost : trial->time_us,
                                .cost = given ? 0 : trial->cost,
                                .complexity = job_complexity(session->job, entry->variant->point)};
    }
    if (!race_run(runners, count, run_round_in_time, session, &first, err))
        return false;
    take_results(session, runners, count);
    *winner = first ? first->owner : NULL;
    return !first || time_reference(session, stage, err);
}

/* The reference goes first where windows are about to heat the card. */
static bool decide(struct session *session, struct stage *stage, struct entry **winner,
                   gt_error *err) {
    return stage_is_metered(stage)
               ? time_reference(session, stage, err) && metered_final(session, stage, winner, err)
               : race(session, stage, winner, err);
}

bool final_run(struct session *session, struct stage *stage, struct entry **winner, gt_error *err) {
    if (!trial_prepare(session, stage, err))
        return false;
    return stage->result->skipped ||
           (foreign_retime(session, stage, err) && decide(session, stage, winner, err));
}
