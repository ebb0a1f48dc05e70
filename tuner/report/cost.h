/* What one config loses against another, and the config that loses least on several devices. */
#ifndef REPORT_COST_H
#define REPORT_COST_H

#include "report/results.h"
#include "report/values.h"

enum cost_status { COST_OK, COST_FAILED, COST_NOT_TRIED, COST_NO_WINNER, COST_NOT_TUNED };
extern const char *const cost_names[];   /* in JSON and CSV */
extern const char *const cost_phrases[]; /* as shown */

/* A greater loss is no useful figure, as for a cost of another sign, or an infinite one. */
#define COST_MOST_LOSS 1e6

struct cost {
    enum cost_status status;
    const struct measurement *measurement; /* NULL unless COST_OK */
    double loss; /* 0.03 is 3% more time, or cost; negative unless COST_OK */
    bool itself; /* it is the one that the others are held against */
    bool tie;    /* that, or the final could not tell the two apart */
    bool close;  /* that, or their times are within the noise, final or not */
};

/* Of two trials in one race. `measurement` may be NULL, or one that failed. */
struct cost cost_against(const struct measurement *measurement, const struct measurement *best);
/* Of a variant, against the winner at that size. */
struct cost cost_at(const struct size_results *at_size, size_t variant);
/* Of a device's winner, against that of the fastest device at that size. */
struct cost cost_of_device(const struct results *results, size_t size, size_t device);
size_t count_ties(const struct size_results *at_size); /* not counting the winner */
struct label cost_label(struct cost cost); /* "+3.1%", "best", "tie", "close", "not tried" */
/* Adds status, time_us, loss, tie and close to `object`, and returns it. */
json_t *cost_json(struct cost cost, json_t *object);

struct portable {
    size_t
        candidates; /* configs that passed on every device with a winner; if 0, the rest is void */
    size_t variant;
    double worst_loss;
    bool tie; /* with the winner, everywhere */
};

struct portable portable_at(const struct results *results, size_t size);
struct portable portable_overall(const struct results *results);

#endif
