/* Gets a problem's right answer, from the reference kernel or from the script's function. */
#ifndef MEASURE_REFERENCE_H
#define MEASURE_REFERENCE_H

#include "measure/problem.h"

/* A reference that cannot run, or that gives nothing to compare with, is an ERROR_NO_RESULT. At the
 * size being tuned this also sets gpu->telling. */
bool reference_solve(struct gpu *gpu, struct problem *problem, gt_error *err);

#endif
