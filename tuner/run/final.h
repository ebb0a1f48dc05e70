/* Races a size's fastest heats against each other, and settles the size. */
#ifndef RUN_FINAL_H
#define RUN_FINAL_H

#include "run/session.h"

bool final_run(struct session *session, struct stage *stage, gt_error *err);

#endif
