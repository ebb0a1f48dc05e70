/* Keeps a run to its budget of time. Sizes share it and plan to end by its deadline; whatever still
 * runs at the cutoff, a little later, is abandoned. With no such budget there is always time. */
#ifndef RUN_BUDGET_PACE_H
#define RUN_BUDGET_PACE_H

#include "run/session.h"

/* When a command that started then must abandon its work, or 0. */
double pace_cutoff_s(double started_s, double budget_s);

void pace_open(struct session *session);
void pace_close(struct pace *pace);
bool pace_is_spent(const struct pace *pace);

/* A size has an equal share of the time that is left. */
void pace_begin_size(struct pace *pace, size_t sizes_left);
/* Shares it out again, once that which all sizes need has been waited for. */
void pace_restart_size(struct pace *pace);
double pace_spent(const struct pace *pace); /* of the size's share, from 0 to 1 */
/* It leaves time for the final. */
double pace_screening_end_s(const struct session *session);
void pace_begin_final(struct pace *pace);
/* Whether a further sample, of kernels that take so long together, ends in the size's time. */
bool pace_allows(const struct pace *pace, double kernels_us);

/* For all waits; the context is the session. It shows the progress, and fails at the cutoff or on a
 * request to stop. */
bool pace_check(void *context, gt_error *err);
bool pace_has_cut(const struct pace *pace, const gt_error *err); /* whether that was the failure */

#endif
