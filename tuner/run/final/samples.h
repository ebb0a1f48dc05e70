/* Times one candidate by itself, outside the race. */
#ifndef RUN_FINAL_SAMPLES_H
#define RUN_FINAL_SAMPLES_H

#include "run/session.h"
#include "search/race.h"

/* Sets its time to the median of so many samples, or of one if it is slow. `runner` starts
 * zeroed. */
bool samples_time(struct session *session, struct candidate *candidate, int samples,
                  struct runner *runner, gt_error *err);

#endif
