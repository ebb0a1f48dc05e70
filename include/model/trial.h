/* What came of trying one config at one size. A failed candidate is a value, not an error. */
#ifndef MODEL_TRIAL_H
#define MODEL_TRIAL_H

#include "model/plan.h"

enum outcome {
    TRIAL_OK,
    TRIAL_NO_COMPILE,
    TRIAL_NO_LAUNCH,
    TRIAL_WRONG,
    TRIAL_CRASH,
    TRIAL_TIMEOUT,
    OUTCOME_COUNT
};
extern const char *const outcome_names[];   /* as stored; NULL-terminated */
extern const char *const outcome_phrases[]; /* as shown */

/* How launches are timed. Results of different modes are never ranked together. */
struct mode {
    bool warm, chained;
};
const char *mode_name(struct mode mode);
bool mode_parse(const char *name, struct mode *mode);

/* How far it got in the race. */
enum standing { STANDING_DROPPED, STANDING_FINALIST, STANDING_TIED };

struct trial {
    enum outcome outcome;
    const char *detail; /* why it failed */
    double time_us;     /* per launch; 0 unless TRIAL_OK */
    double spread;      /* half the interquartile range, over the median */
    int samples;
    enum standing standing;
    struct plan plan;
    int registers, blocks_per_sm;
};

/* The position of `name` in a NULL-terminated list, or -1. */
int name_position(const char *const *names, const char *name);

#endif
