/* A script's scratch buffers during a trial: poisoned, and between guard bands. */
#ifndef MEASURE_SCRATCH_H
#define MEASURE_SCRATCH_H

#include "measure/problem.h"

/* Makes the workspace of the size that is being tuned large enough for the plan. */
bool scratch_reserve(struct gpu *gpu, const struct plan *plan, gt_error *err);
/* The same, and poisons it, so that a kernel which reads what it has not written shows. */
bool scratch_poison(struct gpu *gpu, const struct plan *plan, gt_error *err);
/* Rejects the trial if the launch wrote just outside a buffer. */
bool scratch_judge(struct gpu *gpu, const struct plan *plan, struct trial *trial, gt_error *err);

#endif
