/* Says what a run's table does not show. */
#ifndef RUN_CAVEATS_H
#define RUN_CAVEATS_H

#include "run/session.h"

bool caveats_mention(struct session *session, gt_error *err);

#endif
