#include "run/rating.h"

#include <math.h>
#include <stdlib.h>

const char *rating_objective(const struct session *session) {
    const struct recording *recording = session->options->recording;
    const char *name = session->job->objective;
    name = !name && recording ? recording->objective : name;
    return !name || text_equal(name, "time") ? "" : name;
}

bool rating_applies(const struct session *session) {
    const struct recording *recording = session->options->recording;
    const char *given = recording && recording->objective ? recording->objective : "";
    return !text_equal(rating_objective(session), given);
}

static double known(double value) {
    return value > 0 ? value : NAN;
}

static struct metrics metrics_of(const struct session *session, const struct trial *trial,
                                 double time_us, struct draw draw) {
    const struct tuning *tuning = &session->stage->tuning;
    const struct step *step = trial->plan->steps;
    const int64_t warps = (step->block[0] * step->block[1] * step->block[2] + 31) / 32;
    return (struct metrics){.time_us = known(time_us),
                            .energy_uj = known(draw.energy_uj),
                            .watts = known(draw.watts),
                            .gbps = known((double)tuning->bytes) / known(time_us) / 1e3,
                            .registers = known(trial->registers),
                            .shared = (double)step->shared,
                            .blocks_per_sm = known(trial->blocks_per_sm),
                            .occupancy = known((double)(32 * warps * trial->blocks_per_sm)) /
                                         known(session->bench->device.threads_per_sm),
                            .size = tuning->size};
}

static bool score_entry(const struct session *session, const struct entry *entry, double time_us,
                        struct draw draw, struct score *score, gt_error *err) {
    const struct job *job = session->job;
    const struct metrics metrics = metrics_of(session, &entry->candidate.trial, time_us, draw);
    if (!objective_is_function(job->objective)) {
        *score = (struct score){draw.energy_uj, !(draw.energy_uj > 0)};
        return true;
    }
    struct config config;
    space_config(&job->space, entry->variant->point, &config);
    if (!job->calls->score(job, &metrics, &config, score, err))
        return false;
    if (!isnan(score->value))
        return true;
    char *label = config_label(&config);
    error_set(err, ERROR_BAD_INPUT,
              "%s: the objective is NaN for %s at size %s; return math.huge to rank a config last",
              job->path, label, size_label(metrics.size).text);
    free(label);
    return false;
}

bool rating_cost(const struct session *session, const struct entry *entry, double time_us,
                 struct draw draw, double *cost, gt_error *err) {
    struct score score;
    if (!score_entry(session, entry, time_us, draw, &score, err))
        return false;
    *cost = score.lacks_energy ? 0 : objective_cost(score.value);
    return true;
}

void rating_learn_power(const struct session *session, struct power_model *model) {
    const struct stage *stage = session->stage;
    *model = (struct power_model){.space = &session->job->space};
    for (size_t i = 0; i < stage->entry_count; i++) {
        const struct entry *entry = stage->entries[i];
        const struct trial *trial = &entry->candidate.trial;
        if (trial->outcome == TRIAL_OK && trial->draw.watts > 0 && !entry->other_card)
            power_learn(model, entry->variant->point, trial->time_us, trial->draw);
    }
}

static struct draw likely_draw(const struct session *session, const struct entry *entry) {
    struct power_model model;
    rating_learn_power(session, &model);
    return power_predict(&model, entry->variant->point, entry->candidate.trial.time_us).draw;
}

bool rating_set(struct session *session, struct entry *entry, gt_error *err) {
    struct trial *trial = &entry->candidate.trial;
    struct score score;
    if (!(trial->time_us > 0))
        return gt_fail(err, "%s has no times, so it can only be ranked by its own objective",
                       session->options->recording ? session->options->recording->path : "a trial");
    trial->cost = 0;
    if (!*rating_objective(session))
        return true;
    if (!score_entry(session, entry, trial->time_us, trial->draw, &score, err))
        return false;
    trial->basis = score.lacks_energy ? BASIS_ESTIMATE : BASIS_VALUE;
    if (score.lacks_energy &&
        !score_entry(session, entry, trial->time_us, likely_draw(session, entry), &score, err))
        return false;
    trial->value = score.value;
    trial->cost = score.lacks_energy ? 0 : objective_cost(score.value);
    return true;
}

bool rating_screened(struct session *session, struct entry *entry, gt_error *err) {
    struct bench *bench = session->bench;
    struct trial *trial = &entry->candidate.trial;
    if (trial->outcome != TRIAL_OK || !rating_applies(session))
        return true;
    if (!rating_set(session, entry, err))
        return false;
    if (trial->cost > 0 || trial->basis != BASIS_ESTIMATE)
        return true;
    return bench->calls->meter(bench, &entry->candidate, 0, &trial->draw, err) &&
           (trial->outcome != TRIAL_OK || rating_set(session, entry, err));
}
