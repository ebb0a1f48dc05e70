/* A script's own comparison, `verify`, which takes the place of the usual one for the outputs that
 * it reads. */
#ifndef MEASURE_CUSTOM_H
#define MEASURE_CUSTOM_H

#include "measure/problem.h"

/* Before a launch. It is an error if the comparison accepts the outputs as they start. */
bool custom_probe(struct gpu *gpu, const struct problem *problem, gt_error *err);
/* After one. Takes the mismatches of the outputs that it judges out of the reports. */
bool custom_judge(struct gpu *gpu, const struct problem *problem, struct support_report *reports,
                  struct text *objection, gt_error *err);

#endif
