/* Checks a kernel against the reference: at the size being tuned and, where an application may
 * launch it at any size, at those that kernels most often get wrong. */
#ifndef MEASURE_VERIFY_H
#define MEASURE_VERIFY_H

#include "measure/gpu.h"

bool verify_kernel(struct gpu *gpu, struct kernel *kernel, int width, struct trial *trial,
                   gt_error *err);
/* Frees the buffers that it keeps for those other sizes. */
void verify_forget_problems(struct gpu *gpu);

#endif
