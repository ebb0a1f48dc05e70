/* What a run minimises. An objective's name is "time", "energy", or for a script's function
 * "function:" and a hash of it. Results from a file may have any other. */
#ifndef MODEL_OBJECTIVE_H
#define MODEL_OBJECTIVE_H

#include "model/size.h"

/* What an objective sees of a trial. One that is not known is NaN. */
struct metrics {
    double time_us, energy_uj, watts, gbps;
    double registers, shared, blocks_per_sm, occupancy;
    struct size size;
};

/* What it makes of them. */
struct score {
    double value;
    bool lacks_energy; /* it asked for that, or for the power, and so has no value */
};

bool objective_is_function(const char *name);
/* A stored name, which is empty for time, as it is shown. */
const char *objective_shown(const char *stored);
/* NULL wants any, and "function" any function. */
bool objective_matches(const char *wanted, const char *stored);
/* Costs are above zero and are compared by their ratios. They keep the order of all values, and the
 * ratios of those of one sign, so that minimising -x is minimising 1/x. */
double objective_cost(double value);

#endif
