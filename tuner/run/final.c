#include "run/final.h"

#include <stdlib.h>

#include "base/process.h"
#include "run/pace.h"
#include "run/trial.h"
#include "run/visitors.h"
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
    const bool ok = !fit || session->bench->calls->sample(session->bench, candidates, fit, err);
    for (size_t i = 0; ok && i < count; i++) {
        const struct candidate *candidate = &((struct entry *)field[i]->owner)->candidate;
        field[i]->failed = candidate->trial.outcome != TRIAL_OK;
        if (!field[i]->failed)
            runner_lap(field[i],
                       candidate->trial.cost > 0 ? candidate->trial.cost : candidate->sample_us);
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
        if (!runner->laps && !runner->failed)
            continue;
        entry->unsaved = true;
        if (runner->failed)
            trial->time_us = trial->cost = 0;
        else
            *(trial->cost > 0 ? &trial->cost : &trial->time_us) = runner->time_us;
        trial->samples = runner->laps;
        if (session->bench->live) /* a recording brings its own */
            trial->spread = runner->spread;
    }
}

static bool time_reference(struct session *session, struct candidate *reference, gt_error *err) {
    struct runner runner = {0};
    while (reference->trial.outcome == TRIAL_OK && runner.laps < (runner.time_us < 2000 ? 7 : 1)) {
        if (!session->bench->calls->sample(session->bench, &reference, 1, err))
            return false;
        runner_lap(&runner, reference->sample_us);
    }
    reference->trial.time_us = reference->trial.outcome == TRIAL_OK ? runner.time_us : 0;
    return true;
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
        if (entry->candidate.trial.outcome == TRIAL_OK && !entry->other_card)
            runners[count++] =
                (struct runner){.owner = entry,
                                .time_us = trial_cost(&entry->candidate.trial),
                                .complexity = job_complexity(session->job, entry->variant->point)};
    }
    if (!race_run(runners, count, run_round_in_time, session, &first, err))
        return false;
    take_results(session, runners, count);
    *winner = first ? first->owner : NULL;
    return !first || time_reference(session, &stage->reference, err);
}

bool final_run(struct session *session, struct stage *stage, struct entry **winner, gt_error *err) {
    if (!trial_prepare(session, stage, err))
        return false;
    return stage->result->skipped ||
           (visitors_retime(session, stage, err) && race(session, stage, winner, err));
}
