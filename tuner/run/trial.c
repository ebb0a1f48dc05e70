#include "run/trial.h"

#include "cuda/steps.h"
#include "run/journal.h"
#include "search/race.h"

bool trial_prepare(struct session *session, struct stage *stage, gt_error *err) {
    const struct toolchain *toolchain = &session->toolchain;
    struct bench *bench = session->bench;
    if (stage->begun)
        return true;
    if (!toolchain_ready(&session->toolchain, err))
        return false;
    const bool has_reference = toolchain->reference || !bench->live;
    const char *skipped = NULL;
    stage->begun = true;
    stage->reference =
        (struct candidate){.point = toolchain->reference_point,
                           .code = toolchain->reference,
                           .trial.outcome = has_reference ? TRIAL_OK : TRIAL_NO_LAUNCH};
    if ((toolchain->reference && !session_plan(session, true, toolchain->reference_point,
                                               &stage->reference.trial.plan, err)) ||
        !bench->calls->begin(bench, stage->tuning.size, toolchain->support,
                             has_reference ? &stage->reference : NULL, &skipped, err))
        return false;
    stage_skip(session, stage, skipped);
    if (bench->telling != TELLING_UNKNOWN)
        stage->tuning.telling = bench->telling;
    if (bench->telling == TELLING_NO && !skipped)
        session_notice(session, "size %s is unverified: %s", size_label(stage->tuning.size).text,
                       bench->blindness);
    return true;
}

bool trial_request(struct session *session, struct variant *variant, struct trial *trial,
                   gt_error *err) {
    gt_error unfit = {0};
    if (!session_plan(session, false, variant->point, &trial->plan, err))
        return false;
    if (!session->bench->live || plan_check_blocks(trial->plan, &unfit))
        return toolchain_request(&session->toolchain, variant, err);
    trial->outcome = TRIAL_NO_LAUNCH;
    trial->detail = arena_own(&session->stage->arena, unfit.message);
    return true;
}

bool trial_check(struct session *session, struct entry *entry, gt_error *err) {
    struct candidate *candidate = &entry->candidate;
    struct config config;
    space_config(&session->job->space, candidate->point, &config);
    candidate->trial = (struct trial){0};
    candidate->width = job_width(session->job, &config);
    if (!trial_request(session, entry->variant, &candidate->trial, err))
        return false;
    if (candidate->trial.outcome == TRIAL_NO_LAUNCH)
        return entry->checked = entry->unsaved = true;
    const struct code *code = candidate->code = entry->variant->code;
    if ((code && !code_is_done(code) && !journal_save(session, false, err)) ||
        !toolchain_wait(&session->toolchain, code, err))
        return false;
    entry->checked = entry->unsaved = true;
    if (code && code->state == CODE_FAILED) {
        candidate->trial.outcome = TRIAL_NO_COMPILE;
        candidate->trial.detail = code->diagnosis;
        return true;
    }
    return session->bench->calls->verify(session->bench, candidate, err);
}

/* The lesser of two samples, since whatever disturbs one only ever adds time. */
static bool time_heat(struct session *session, struct stage *stage, struct candidate *candidate,
                      gt_error *err) {
    struct trial *trial = &candidate->trial;
    while (
        trial->outcome == TRIAL_OK &&
        (trial->samples == 0 ||
         (trial->samples == 1 && race_needs_second_sample(trial_cost(trial), stage->best_cost)))) {
        if (!session->bench->calls->sample(session->bench, &candidate, 1, err))
            return false;
        trial->time_us =
            trial->samples++ ? MIN(trial->time_us, candidate->sample_us) : candidate->sample_us;
    }
    if (trial->outcome != TRIAL_OK)
        trial->time_us = trial->cost = 0;
    else if (stage->best_cost == 0 || trial_cost(trial) < stage->best_cost)
        stage->best_cost = trial_cost(trial);
    return true;
}

bool trial_heat(struct session *session, struct entry *entry, gt_error *err) {
    return trial_check(session, entry, err) &&
           time_heat(session, session->stage, &entry->candidate, err);
}
