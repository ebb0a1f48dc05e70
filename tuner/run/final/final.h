/* Races the configs that screened fastest at a size. The winner is NULL if none passes. */
#ifndef RUN_FINAL_FINAL_H
#define RUN_FINAL_FINAL_H

#include "run/session.h"

bool final_run(struct session *session, struct stage *stage, struct entry **winner, gt_error *err);

#endif
