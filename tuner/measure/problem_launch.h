/* Launches a kernel on a problem's buffers, with the constants and the scratch memory that it
 * needs. */
#ifndef MEASURE_PROBLEM_LAUNCH_H
#define MEASURE_PROBLEM_LAUNCH_H

#include "measure/problem.h"

/* Makes the workspace of the size that is being tuned large enough for the plan in that call. */
bool problem_reserve_scratch(struct gpu *gpu, const struct problem *call, const struct plan *plan,
                             gt_error *err);
/* Copies the job's constants into the kernel's module, and makes room for its scratch buffers. */
bool problem_bind(struct gpu *gpu, const struct problem *problem, const struct kernel *kernel,
                  gt_error *err);
bool problem_launch(struct gpu *gpu, const struct problem *problem, int set,
                    const struct kernel *kernel, const struct plan *plan, gt_error *err);

#endif
