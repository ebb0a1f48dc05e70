/* The screening of a size under a budget of time. Whatever has compiled is tried at once, in any
 * order, and the search is told what each config is likely to cost. */
#ifndef RUN_BUDGET_TIMED_H
#define RUN_BUDGET_TIMED_H

#include "run/session.h"

/* What the search has proposed already is tried even if the size's time is up. */
bool timed_screening(struct session *session, struct stage *stage, struct search *search,
                     gt_error *err);

#endif
