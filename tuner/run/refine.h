/* Finds where another tuned size would help most: the gap whose best compromise loses most. */
#ifndef RUN_REFINE_H
#define RUN_REFINE_H

#include "run/session.h"

/* The size in the middle of that gap, or a size of zero. */
bool refine_next(struct session *session, struct size *size, gt_error *err);

#endif
