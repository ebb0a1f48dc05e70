/* Gets a problem's right answer, from the reference kernel or from the script's function. */
#ifndef MEASURE_REFERENCE_H
#define MEASURE_REFERENCE_H

#include "measure/problem.h"

/* A reference that cannot run is an ERROR_NO_RESULT. */
bool reference_solve(struct gpu *gpu, struct problem *problem, gt_error *err);

#endif
