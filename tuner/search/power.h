/* Guesses what a config draws from the few that were measured. */
#ifndef SEARCH_POWER_H
#define SEARCH_POWER_H

#include "model/config.h"
#include "model/trial.h"

enum { POWER_MOST_KNOWN = 12 };

struct power_point {
    float places[CONFIG_MAX_SETTINGS]; /* on each axis */
    double speed;                      /* against the first that is known */
};

/* Set `space` and zero the rest. */
struct power_model {
    const struct space *space;
    size_t count;
    struct power_point known[POWER_MOST_KNOWN];
    double first_us;
    double factor[POWER_MOST_KNOWN][POWER_MOST_KNOWN]; /* Cholesky's, of their covariance */
    /* The logarithms of power, and of energy over time, divided by the factor. */
    double watts[POWER_MOST_KNOWN], rates[POWER_MOST_KNOWN];
};

struct power_guess {
    struct draw draw; /* zero if nothing is known */
    double doubt;     /* the share by which that may well be off */
};

/* It takes no more than POWER_MOST_KNOWN. */
void power_learn(struct power_model *model, uint64_t point, double time_us, struct draw draw);
struct power_guess power_predict(const struct power_model *model, uint64_t point, double time_us);

#endif
