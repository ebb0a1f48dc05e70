/* Gets a problem's right answer, from the reference kernel or from the script's function. */
#ifndef MEASURE_REFERENCE_H
#define MEASURE_REFERENCE_H

#include "measure/problem.h"

/* A reference that cannot run, or that gives nothing to compare with, is an ERROR_NO_RESULT. At the
 * size being tuned this also sets gpu->telling. */
bool reference_solve(struct gpu *gpu, struct problem *problem, gt_error *err);
/* Where an output's places in rows are wrong but tie with the wanted ones, they become the wanted
 * ones. `settled` is set if it looked for any, which undoes what the variant did to its inouts. */
bool reference_settle_ties(struct gpu *gpu, const struct problem *problem,
                           const struct support_report *reports, bool *settled, gt_error *err);

#endif
