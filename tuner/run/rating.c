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

static double share_differing(const struct space *space, uint64_t a, uint64_t b) {
    struct config x, y;
    size_t varied = 0, differing = 0;
    space_config(space, a, &x);
    space_config(space, b, &y);
    for (size_t i = 0; i < space->count; i++)
        varied += space->axes[i].count > 1;
    for (size_t i = 0; i < x.count; i++) {
        const struct value *other = config_find(&y, x.settings[i].name);
        differing += !other || !value_equal(&x.settings[i].value, other);
    }
    return MIN(1, (double)differing / (double)MAX(varied, 1));
}

struct draw rating_likely_draw(const struct session *session, const struct entry *entry,
                               double *novelty) {
    const struct stage *stage = session->stage;
    double weights = 0, watts = 0, rate = 0;
    *novelty = 1;
    for (size_t i = 0; i < stage->entry_count; i++) {
        const struct entry *other = stage->entries[i];
        const struct trial *trial = &other->candidate.trial;
        if (trial->outcome != TRIAL_OK || !(trial->draw.watts > 0) || other->other_card)
            continue;
        const double apart =
            share_differing(&session->job->space, entry->variant->point, other->variant->point);
        const double weight = pow(apart + 0.01, -3);
        *novelty = MIN(*novelty, apart);
        weights += weight;
        watts += weight * trial->draw.watts;
        rate += weight * trial->draw.energy_uj / trial->time_us;
    }
    return weights > 0
               ? (struct draw){rate / weights * entry->candidate.trial.time_us, watts / weights}
               : (struct draw){0};
}

bool rating_set(struct session *session, struct entry *entry, gt_error *err) {
    struct trial *trial = &entry->candidate.trial;
    struct score score;
    double novelty = 0;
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
        !score_entry(session, entry, trial->time_us, rating_likely_draw(session, entry, &novelty),
                     &score, err))
        return false;
    trial->value = score.value;
    trial->cost = score.lacks_energy ? 0 : objective_cost(score.value);
    return true;
}

bool rating_heat(struct session *session, struct entry *entry, gt_error *err) {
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
