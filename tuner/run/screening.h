/* Screens new configs at one size, by a quick trial of each: which strategy proposes them, and how
 * many. */
#ifndef RUN_SCREENING_H
#define RUN_SCREENING_H

#include "run/session.h"

bool screening_run(struct session *session, struct stage *stage, gt_error *err);

#endif
