/* Gives a trial that passed its cost, by the job's objective. */
#ifndef RUN_RATING_H
#define RUN_RATING_H

#include "run/session.h"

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
/* The same after a heat. If no draw is known at this size and one is needed, it measures this. */
bool rating_heat(struct session *session, struct entry *entry, gt_error *err);
/* What the entry is likely to draw, going by those with the most similar configs that were
 * measured; zero if none was. `novelty` is the share of parameters in which the nearest differs. */
struct draw rating_likely_draw(const struct session *session, const struct entry *entry,
                               double *novelty);

#endif
