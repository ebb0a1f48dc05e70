/* Puts a failed comparison into plain words. */
#ifndef MEASURE_VERDICT_H
#define MEASURE_VERDICT_H

#include "measure/problem.h"

/* Rejects the trial if any report shows a fault. */
bool verdict_judge(struct gpu *gpu, const struct problem *problem, const struct plan *plan,
                   struct support_report *reports, struct trial *trial, gt_error *err);

#endif
