/* Gives a trial that passed its cost, by the job's objective. */
#ifndef RUN_RATING_H
#define RUN_RATING_H

#include "run/session.h"
#include "search/power.h"

/* The series' objective, as it is stored. */
const char *rating_objective(const struct session *session);
/* False where trials are ranked as the bench leaves them: by time, or by a recording's costs. */
bool rating_applies(const struct session *session);
/* What the entry would cost with that time and draw. It is 0 if the objective needs a draw, and
 * that is zero. */
bool rating_cost(const struct session *session, const struct entry *entry, double time_us,
                 struct draw draw, double *cost, gt_error *err);
/* Sets the cost from the entry's own time and draw. Without a draw it goes by the likely one. */
bool rating_set(struct session *session, struct entry *entry, gt_error *err);
/* The same after a screening. If no draw is known at this size and one is needed, it measures
 * this. */
bool rating_screened(struct session *session, struct entry *entry, gt_error *err);
/* From the draws that were measured at this size, on this card. */
void rating_learn_power(const struct session *session, struct power_model *model);

#endif
