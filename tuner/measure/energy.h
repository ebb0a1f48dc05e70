/* Measures what a launch takes from the card's energy counter, while the kernel runs back to back.
 */
#ifndef MEASURE_ENERGY_H
#define MEASURE_ENERGY_H

#include "cuda/nvml.h"
#include "measure/gpu.h"

/* Starts zeroed. */
struct meter {
    struct nvml nvml;
    void *card;
};

/* Fails with ERROR_NO_GPU if the card's energy cannot be read. Only the first success does work. */
bool meter_open(struct meter *meter, const char *uuid, gt_error *err);
/* One window, after `settle_s` of load. The kernel must have been fitted. */
bool energy_measure(struct gpu *gpu, struct meter *meter, struct kernel *kernel, double settle_s,
                    struct draw *draw, gt_error *err);

#endif
