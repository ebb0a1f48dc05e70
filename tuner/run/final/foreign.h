/* Readies a final among trials from several cards, whose times say nothing about each other. Each
 * other card sends its best, which are timed again on this one; the rest stay out. */
#ifndef RUN_FINAL_FOREIGN_H
#define RUN_FINAL_FOREIGN_H

#include "run/session.h"

bool foreign_retime(struct session *session, struct stage *stage, gt_error *err);

#endif
