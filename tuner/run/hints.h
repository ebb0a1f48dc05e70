/* What the database knows of the same kernel at other sizes and on other GPUs, for the search. */
#ifndef RUN_HINTS_H
#define RUN_HINTS_H

#include "run/session.h"

bool hints_gather(struct session *session, struct size size, struct search *search, gt_error *err);

#endif
