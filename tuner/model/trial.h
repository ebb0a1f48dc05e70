/* What came of trying one config at one size. A failed candidate is a value, not an error. */
#ifndef MODEL_TRIAL_H
#define MODEL_TRIAL_H

#include "model/size.h"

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

/* Whether the reference's result at a size could tell a wrong variant from a right one. */
enum telling { TELLING_UNKNOWN, TELLING_NO, TELLING_YES };

/* How far it got in the race. */
enum standing { STANDING_DROPPED, STANDING_FINALIST, STANDING_TIED };

/* The state of the GPU while a trial was timed. All zero where NVML does not say. */
struct conditions {
    bool busy;      /* another program was on it */
    bool throttled; /* power or heat held its clocks down */
    int sm_mhz, memory_mhz;
};

/* A flag that was up once stays up; the clocks are the latest. */
static inline void conditions_add(struct conditions *so_far, struct conditions now) {
    now.busy |= so_far->busy;
    now.throttled |= so_far->throttled;
    *so_far = now;
}

/* What the whole card uses while a variant runs back to back. Zero where it was not measured. */
struct draw {
    double energy_uj; /* per launch */
    double watts;
};

/* Where a trial's cost comes from. */
enum basis {
    BASIS_GIVEN,   /* its time, or a results file */
    BASIS_VALUE,   /* the objective's value for what was measured */
    BASIS_ESTIMATE /* the same for energy that no final measured */
};

struct trial {
    enum outcome outcome;
    const char *detail; /* why it failed */
    double time_us;     /* per launch; 0 unless TRIAL_OK */
    double cost;        /* what ranks it, if that is not its time; else 0 */
    double spread;      /* half the interquartile range, over the median */
    int samples;
    enum standing standing;
    const struct plan *plan;
    int registers, blocks_per_sm; /* of the first step */
    struct conditions conditions;
    enum basis basis;
    double value; /* with BASIS_VALUE */
    struct draw draw;
    double noise; /* the share by which two finalists' energies must differ to be told apart */
};

static inline double trial_cost(const struct trial *trial) {
    return trial->cost > 0 ? trial->cost : trial->time_us;
}

extern const char *const match_names[]; /* by enum match */

/* The position of `name` in a NULL-terminated list, or -1. */
int name_position(const char *const *names, const char *name);

#endif
