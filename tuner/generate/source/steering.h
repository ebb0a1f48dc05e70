/* Whether values may decide how long a `for` runs, or where a table is read, going by the text. */
#ifndef GENERATE_SOURCE_STEERING_H
#define GENERATE_SOURCE_STEERING_H

#include "generate/source/uses.h"

/* The job's code is not steered if its subscripts, and the bounds and steps of its loops, hold only
 * numbers and the counters of such loops, if only a loop's head changes its counter, and if it
 * takes the address of no table or row of one. */
bool code_is_steered(const struct job *job, const struct macro_set *macros);

#endif
