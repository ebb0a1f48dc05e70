/* A script's own comparison, `verify`, which takes the place of the usual one for the outputs that
 * it reads. */
#ifndef MEASURE_CUSTOM_H
#define MEASURE_CUSTOM_H

#include "measure/problem.h"

/* Before a launch. It is an error if the comparison accepts the outputs as they start. */
bool custom_probe(struct gpu *gpu, gt_error *err);
/* After one. Takes the mismatches of the outputs that it judges out of the reports. It is an
 * error if it would also accept the result with one of those unwritten. */
bool custom_judge(struct gpu *gpu, const struct problem *problem, struct support_report *reports,
                  struct text *objection, gt_error *err);

#endif
