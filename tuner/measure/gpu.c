#include "measure/gpu.h"

#include <inttypes.h>
#include <stdlib.h>

#include "templates/verify/support_abi.h"

bool gpu_start(struct gpu *gpu, gt_error *err) {
    void *context = NULL;
    int handle = 0;
    /* Twice L2, since it does not evict strictly the oldest. */
    gpu->flush_bytes = gpu->mode.warm ? 0 : 2 * (size_t)MAX(gpu->card.model.l2_bytes, 4096);
    const size_t report_bytes = JOB_MAX_ARGUMENTS * sizeof(struct support_report);
    if (!GPU(gpu, err, cuDeviceGet, &handle, gpu->card.ordinal) ||
        !GPU(gpu, err, cuDevicePrimaryCtxRetain, &context, handle) ||
        !GPU(gpu, err, cuCtxSetCurrent, context) ||
        !GPU(gpu, err, cuStreamCreate, &gpu->stream, STREAM_NON_BLOCKING) ||
        !GPU(gpu, err, cuMemAlloc, &gpu->reports,
             report_bytes + REDUCE_WORKSPACE_BYTES + gpu->flush_bytes))
        return gt_fail_as(err, ERROR_NO_GPU, "cannot use the GPU: %s", err->message);
    gpu->workspace = gpu->reports + report_bytes;
    gpu->flush = gpu->workspace + REDUCE_WORKSPACE_BYTES;
    return GPU(gpu, err, cuMemsetD8Async, gpu->workspace, 0, REDUCE_WORKSPACE_BYTES, gpu->stream);
}

bool gpu_load(struct gpu *gpu, size_t id, uint64_t key, const char *entry, const char *image,
              gt_error *err) {
    while (gpu->kernel_count <= id)
        (void)PUSH(gpu->kernels, gpu->kernel_count);
    size_t position = gpu->module_count;
    if (!index_find(&gpu->module_by_key, key, &position)) {
        if (!GPU(gpu, err, cuModuleLoadData, PUSH(gpu->modules, gpu->module_count), image))
            return false;
        index_put(&gpu->module_by_key, key, position);
    }
    struct kernel *kernel = &gpu->kernels[id];
    kernel->module = gpu->modules[position];
    return GPU(gpu, err, cuModuleGetFunction, &kernel->function, kernel->module, entry);
}

bool gpu_reject(struct gpu *gpu, struct trial *trial, enum outcome outcome, const char *format,
                ...) {
    struct text detail = {0};
    va_list args;
    va_start(args, format);
    text_addv(&detail, format, args);
    va_end(args);
    text_free(&gpu->detail);
    gpu->detail = detail;
    trial->outcome = outcome;
    return true;
}

static void check_geometry(struct gpu *gpu, struct size size, struct trial *trial) {
    const struct plan *plan = &trial->plan;
    const double threads = (double)plan->block[0] * (double)plan->block[1] * (double)plan->block[2];
    int64_t grid[3];
    for (int d = 0; d < 3; d++)
        grid[d] = plan_blocks(plan, kind_size(gpu->job->kind, size), d);
    if (threads > 1024)
        gpu_reject(gpu, trial, TRIAL_NO_LAUNCH,
                   "a block of %.0f threads is more than the 1024 that CUDA allows", threads);
    else if (plan->block[2] > 64)
        gpu_reject(gpu, trial, TRIAL_NO_LAUNCH, "a block's z is at most 64, not %" PRId64,
                   plan->block[2]);
    else if (!plan_grid_fits(grid))
        gpu_reject(gpu, trial, TRIAL_NO_LAUNCH,
                   "a grid of %" PRId64 "x%" PRId64 "x%" PRId64
                   " blocks is more than the 2147483647x65535x65535 that CUDA allows",
                   grid[0], grid[1], grid[2]);
    else if (!grid[0] || !grid[1] || !grid[2])
        gpu_reject(gpu, trial, TRIAL_NO_LAUNCH, "the grid has no blocks; round its size up");
}

static bool check_resources(struct gpu *gpu, void *function, struct trial *trial, gt_error *err) {
    const int threads = (int)plan_threads(&trial->plan);
    const int64_t shared = trial->plan.shared;
    int max_threads = 0, static_shared = 0;
    if (!GPU(gpu, err, cuFuncGetAttribute, &max_threads, FUNCTION_MAX_THREADS, function) ||
        !GPU(gpu, err, cuFuncGetAttribute, &static_shared, FUNCTION_STATIC_SHARED, function) ||
        !GPU(gpu, err, cuFuncGetAttribute, &trial->registers, FUNCTION_REGISTERS, function))
        return false;
    if (threads > max_threads)
        return gpu_reject(gpu, trial, TRIAL_NO_LAUNCH,
                          "%d threads x %d registers = %d; with an SM's 65536 registers and its "
                          "launch bounds, this kernel takes at most %d threads per block",
                          threads, trial->registers, threads * trial->registers, max_threads);
    if (static_shared + shared > gpu->card.model.shared_per_block)
        return gpu_reject(gpu, trial, TRIAL_NO_LAUNCH,
                          "%" PRId64 " bytes of shared memory is more than the %d that a block "
                          "can have",
                          static_shared + shared, gpu->card.model.shared_per_block);
    /* Candidates may share a function, so the limit is the card's, not this plan's. */
    return (!shared || GPU(gpu, err, cuFuncSetAttribute, function, FUNCTION_MAX_DYNAMIC_SHARED,
                           gpu->card.model.shared_per_block - static_shared)) &&
           GPU(gpu, err, cuOccupancyMaxActiveBlocksPerMultiprocessor, &trial->blocks_per_sm,
               function, threads, (size_t)shared);
}

bool gpu_fit(struct gpu *gpu, struct kernel *kernel, struct size size, struct trial *trial,
             gt_error *err) {
    if (kernel->trouble)
        return gpu_reject(gpu, trial, TRIAL_NO_LAUNCH, "%s", kernel->trouble);
    plan_fit(&trial->plan, 1); /* so that a striding grid does not look too large */
    check_geometry(gpu, size, trial);
    if (trial->outcome == TRIAL_OK && !check_resources(gpu, kernel->function, trial, err))
        return false;
    plan_fit(&trial->plan, (int64_t)trial->blocks_per_sm * gpu->card.model.sm_count);
    kernel->plan = trial->plan;
    return true;
}

bool gpu_record(struct gpu *gpu, size_t event, gt_error *err) {
    while (gpu->event_count <= event) {
        void *created = NULL;
        if (!GPU(gpu, err, cuEventCreate, &created, 0))
            return false;
        *PUSH(gpu->events, gpu->event_count) = created;
    }
    return GPU(gpu, err, cuEventRecord, gpu->events[event], gpu->stream);
}

bool gpu_elapsed_us(struct gpu *gpu, size_t first_event, double *us, gt_error *err) {
    float ms = 0;
    if (!GPU(gpu, err, cuEventElapsedTime, &ms, gpu->events[first_event],
             gpu->events[first_event + 1]))
        return false;
    *us = 1000.0 * ms;
    return true;
}

bool gpu_wait(struct gpu *gpu, gt_error *err) {
    return GPU(gpu, err, cuStreamSynchronize, gpu->stream);
}

bool gpu_download(struct gpu *gpu, void *to, gpu_address from, size_t bytes, gt_error *err) {
    return GPU(gpu, err, cuMemcpyDtoHAsync, to, from, bytes, gpu->stream) && gpu_wait(gpu, err);
}

bool gpu_upload(struct gpu *gpu, gpu_address to, const void *from, size_t bytes, gt_error *err) {
    return GPU(gpu, err, cuMemcpyHtoDAsync, to, from, bytes, gpu->stream) && gpu_wait(gpu, err);
}
