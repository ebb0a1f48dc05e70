/* Says what a run has changed for applications, and what its table does not show. */
#ifndef RUN_REMARKS_H
#define RUN_REMARKS_H

#include "run/session.h"

/* The name's current series before the run. */
struct standing_before {
    struct series *series;
    size_t count;
};

bool remarks_make(struct session *session, const struct standing_before *before, gt_error *err);

#endif
