/* Tunes one size: recalls its stored trials, screens what is new, then the final. */
#ifndef RUN_TUNE_H
#define RUN_TUNE_H

#include "run/session.h"

bool tune_size(struct session *session, struct size_result *result, gt_error *err);

#endif
