/* The jobs of a worker that several tuners share. Each keeps its kernels, but only the one whose
 * turn it is has any memory on the GPU. */
#ifndef MEASURE_TENANTS_H
#define MEASURE_TENANTS_H

#include <sys/types.h>

#include "measure/gpu.h"

/* Starts zeroed. */
struct tenants {
    struct tenant *first, *current;
};

/* Makes `gpu` that of the tuner with this pid. Fails unless the source gives the job that it has.
 */
bool tenants_admit(struct tenants *tenants, struct gpu *gpu, pid_t tuner,
                   const struct job_source *source, struct digest texts, gt_error *err);

#endif
