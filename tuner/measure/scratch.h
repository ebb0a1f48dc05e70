/* A script's scratch buffers during a trial: poisoned, and between guard bands. */
#ifndef MEASURE_SCRATCH_H
#define MEASURE_SCRATCH_H

#include "measure/problem.h"

/* With how many different contents of its scratch buffers a plan must pass. */
int scratch_poison_count(const struct plan *plan);
/* Reserves the workspace, and fills it with one of those. */
bool scratch_poison(struct gpu *gpu, const struct problem *problem, const struct plan *plan,
                    int poison, gt_error *err);
/* Rejects the trial if the launch wrote just outside a buffer. */
bool scratch_judge(struct gpu *gpu, const struct problem *problem, const struct plan *plan,
                   struct trial *trial, gt_error *err);

#endif
