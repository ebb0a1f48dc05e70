#include "cuda/steps.h"

#include <inttypes.h>

#include "dispatch/wiring.h"

enum { PORTABLE_CLUSTER = 8 };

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

static bool check_block(const struct device *card, const struct step *step, gt_error *err) {
    if (!check_threads(step, err))
        return false;
    return !step->cluster[0] || card->arch >= 90 || UNFIT(err, "clusters need sm_90 or later");
}

bool step_fit(const struct driver *driver, const struct device *card, const struct step *step,
              struct fit *fit, gt_error *err) {
    int max_threads = 0, static_shared = 0;
    if (!check_block(card, step, err) ||
        !DRIVER(driver, err, cuFuncGetAttribute, &max_threads, FUNCTION_MAX_THREADS,
                fit->function) ||
        !DRIVER(driver, err, cuFuncGetAttribute, &static_shared, FUNCTION_STATIC_SHARED,
                fit->function) ||
        !DRIVER(driver, err, cuFuncGetAttribute, &fit->registers, FUNCTION_REGISTERS,
                fit->function))
        return false;
    const int threads = (int)step_threads(step);
    if (threads > max_threads)
        return UNFIT(err,
                     "%d threads x %d registers = %d; with an SM's 65536 registers and its "
                     "launch bounds, this kernel takes at most %d threads per block",
                     threads, fit->registers, threads * fit->registers, max_threads);
    if (static_shared + step->shared > card->shared_per_block)
        return UNFIT(err,
                     "%" PRId64 " bytes of shared memory is more than the %d that a block can have",
                     static_shared + step->shared, card->shared_per_block);
    /* Plans may share a function, so the limit is the card's, not this plan's. */
    if ((step->shared &&
         !DRIVER(driver, err, cuFuncSetAttribute, fit->function, FUNCTION_MAX_DYNAMIC_SHARED,
                 card->shared_per_block - static_shared)) ||
        (step->cluster[0] * step->cluster[1] * step->cluster[2] > PORTABLE_CLUSTER &&
         !DRIVER(driver, err, cuFuncSetAttribute, fit->function, FUNCTION_LARGE_CLUSTERS, 1)) ||
        !DRIVER(driver, err, cuOccupancyMaxActiveBlocksPerMultiprocessor, &fit->blocks_per_sm,
                fit->function, threads, (size_t)step->shared))
        return false;
    fit->resident = (int64_t)fit->blocks_per_sm * card->sm_count;
    return true;
}

static int launch_step(const struct driver *driver, const struct launch *launch, int position,
                       const int64_t grid[3], void **parameters) {
    const struct step *step = &launch->plan->steps[position];
    const struct fit *fit = &launch->fits[position];
    struct launch_attribute attributes[3];
    struct launch_config config = {
        .shared = (unsigned)step->shared, .stream = launch->stream, .attributes = attributes};
    for (int axis = 0; axis < 3; axis++) {
        config.grid[axis] = (unsigned)grid[axis];
        config.block[axis] = (unsigned)step->block[axis];
    }
    if (launch->can_wait && (launch->chained || step->overlaps))
        attributes[config.attribute_count++] =
            (struct launch_attribute){LAUNCH_PROGRAMMATIC, .value.numbers = {1}};
    if (step->cooperative)
        attributes[config.attribute_count++] =
            (struct launch_attribute){LAUNCH_COOPERATIVE, .value.numbers = {1}};
    if (step->cluster[0])
        attributes[config.attribute_count++] = (struct launch_attribute){
            LAUNCH_CLUSTER,
            .value.numbers = {(int)step->cluster[0], (int)step->cluster[1], (int)step->cluster[2]}};
    return driver_launch(driver, fit->function, &config, parameters);
}

/* Out of line, since a table is large. */
static __attribute__((noinline)) int launch_tables(const struct driver *driver,
                                                   const struct launch *launch, int position,
                                                   const struct call *call,
                                                   struct parameters *parameters) {
    const struct step *step = &launch->plan->steps[position];
    int64_t whole[1 + MAX_ARGUMENTS];
    struct list rest = launch->list ? *launch->list : list_of_call(launch->contract, call, whole);
    struct list_table table;
    int code = 0;
    parameters->addresses[parameters->count] = &table;
    while (code == 0 && rest.count) {
        list_take(step, &rest, &table);
        const int64_t grid[] = {step->grid[0] ? step->grid[0] : table.tiles, 1, 1};
        code = launch_step(driver, launch, position, grid, parameters->addresses);
    }
    parameters->addresses[parameters->count] = NULL;
    return code;
}

static __attribute__((noinline)) int
launch_wired(const struct driver *driver, const struct launch *launch, const struct call *call) {
    const struct plan *plan = launch->plan;
    struct wired wired;
    memset(wired.grids, 0, sizeof wired.grids);
    for (int i = 0; i < plan->step_count; i++)
        call_grid(launch->contract, &plan->steps[i], call, launch->fits[i].resident,
                  wired.grids[i]);
    int code = wiring_pack(launch->contract, plan, call, launch->scratch,
                           driver->cuTensorMapEncodeTiled, &wired);
    for (int i = 0; code == 0 && i < MAX_SCRATCH; i++)
        if (plan->wiring.zeroed >> i & 1)
            code = driver->cuMemsetD8Async(
                launch->scratch + (gpu_address)scratch_offset(&plan->wiring, i), 0,
                (size_t)scratch_used(&plan->wiring, i, wired.grids[0]), launch->stream);
    for (int i = 0; code == 0 && i < plan->step_count; i++)
        code = launch_step(driver, launch, i, wired.grids[i], wired.of_step[i]);
    return code;
}

int steps_launch(const struct driver *driver, const struct launch *launch,
                 const struct call *call) {
    if (launch->plan->wired)
        return launch_wired(driver, launch, call);
    struct parameters parameters;
    call_pack(launch->contract, call, launch->scratch, &parameters);
    int code = 0;
    for (int i = 0; code == 0 && i < launch->plan->step_count; i++) {
        const struct step *step = &launch->plan->steps[i];
        int64_t grid[3];
        call_grid(launch->contract, step, call, launch->fits[i].resident, grid);
        code = step->listed ? launch_tables(driver, launch, i, call, &parameters)
                            : launch_step(driver, launch, i, grid, parameters.addresses);
    }
    return code;
}
