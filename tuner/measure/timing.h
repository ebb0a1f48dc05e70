/* Times kernels by trains of launches, captured beforehand, so that the host is not in the time. */
#ifndef MEASURE_TIMING_H
#define MEASURE_TIMING_H

#include "measure/gpu.h"

/* One sample of each, in microseconds per launch. The kernels must have been fitted. */
bool timing_sample(struct gpu *gpu, struct kernel *const *kernels, size_t count, double *us,
                   gt_error *err);
/* Runs so many trains with no pause, after a sample of that kernel. `us` is per launch. */
bool timing_burst(struct gpu *gpu, const struct kernel *kernel, int trains, double *us,
                  gt_error *err);
/* Drops what holds for one size only. */
void timing_reset(struct gpu *gpu);

#endif
