#include "cuda/steps.h"

#include <inttypes.h>

#define UNFIT(err, ...) gt_fail_as((err), ERROR_NO_RESULT, __VA_ARGS__)

static bool check_threads(const struct step *step, gt_error *err) {
    const double threads = (double)step->block[0] * (double)step->block[1] * (double)step->block[2];
    if (threads > 1024)
        return UNFIT(err, "a block of %.0f threads is more than the 1024 that CUDA allows",
                     threads);
    return step->block[2] <= 64 ||
           UNFIT(err, "a block's z is at most 64, not %" PRId64, step->block[2]);
}

bool plan_check_blocks(const struct plan *plan, gt_error *err) {
    for (int64_t i = 0; i < plan->step_count; i++)
        if (!check_threads(&plan->steps[i], err))
            return false;
    return true;
}

bool step_fit(const struct driver *driver, const struct device *card, const struct step *step,
              struct fit *fit, gt_error *err) {
    struct fitting fitting;
    if (!check_threads(step, err))
        return false;
    const int code = step_measure(driver, card, step, fit, &fitting);
    if (code)
        return driver_fail(driver, code, fitting.call, err);
    const int threads = (int)step_threads(step);
    switch (fitting.misfit) {
    case MISFIT_NO_CLUSTERS: return UNFIT(err, "clusters need sm_90 or later");
    case MISFIT_THREADS:
        return UNFIT(err,
                     "%d threads x %d registers = %d; with an SM's 65536 registers and its "
                     "launch bounds, this kernel takes at most %d threads per block",
                     threads, fit->registers, threads * fit->registers, fitting.max_threads);
    case MISFIT_SHARED:
        return UNFIT(err,
                     "%" PRId64 " bytes of shared memory is more than the %d that a block can have",
                     fitting.static_shared + step->shared, card->shared_per_block);
    case MISFIT_CLUSTER:
        return UNFIT(err, "this GPU has no room for a cluster of %" PRId64 " such blocks",
                     step_cluster_blocks(step));
    default: return true;
    }
}
