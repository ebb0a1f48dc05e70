/* A value at a rounding boundary may fall either way, so an output of few bits can be a step off
 * the reference's with neither being wrong. An element is at one if the variant gives the
 * reference's value once the inputs are nudged in their last bits. */
#ifndef MEASURE_BOUNDARY_H
#define MEASURE_BOUNDARY_H

#include "measure/problem.h"

/* Of so many elements, how many may be at a boundary. Inputs of 16 bits put many on exact ties. */
static inline uint64_t boundary_most(int64_t count) {
    return 2 + (uint64_t)count / 32;
}

/* Whether some output is wrong, but only as rounding could make it: in a few elements, by one step.
 */
bool boundary_may_explain(const struct job *job, const struct problem *problem,
                          const struct support_report *reports);
/* Makes the next restore start from nudged inputs and scalars, or with 0 from their own values. */
bool boundary_nudge(const struct job *job, struct problem *problem, int nudge, gt_error *err);
/* Whether the reports under the latest nudge leave any element unexplained. */
bool boundary_leaves_some(const struct job *job, const struct problem *problem,
                          const struct support_report *nudged);

#endif
