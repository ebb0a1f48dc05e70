#include "measure/gpu.h"

#include <inttypes.h>
#include <stdlib.h>

#include "templates/verify/support_abi.h"

/* A context makes and frees a queue for each connection, and one stream needs only one. */
void gpu_tailor_driver(void) {
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", false);
}

bool gpu_start(struct gpu *gpu, gt_error *err) {
    void *context = NULL;
    int handle = 0;
    /* Twice L2, since it does not evict strictly the oldest. */
    gpu->flush_bytes = gpu->mode.warm ? 0 : 2 * (size_t)MAX(gpu->card.model.l2_bytes, 4096);
    const size_t report_bytes = MAX_ARGUMENTS * sizeof(struct support_report);
    const size_t scratch_bytes = ((size_t)gpu->job->contract.scratch_bytes + 511) / 256 * 256;
    if (!GPU(gpu, err, cuDeviceGet, &handle, gpu->card.ordinal) ||
        !GPU(gpu, err, cuDevicePrimaryCtxRetain, &context, handle) ||
        !GPU(gpu, err, cuCtxSetCurrent, context) ||
        !GPU(gpu, err, cuStreamCreate, &gpu->stream, STREAM_NON_BLOCKING) ||
        !GPU(gpu, err, cuMemAlloc, &gpu->reports, report_bytes + scratch_bytes + gpu->flush_bytes))
        return gt_fail_as(err, ERROR_NO_GPU, "cannot use the GPU: %s", err->message);
    gpu->workspace = gpu->reports + report_bytes;
    gpu->flush = gpu->workspace + scratch_bytes;
    return GPU(gpu, err, cuMemsetD8Async, gpu->workspace, 0, scratch_bytes, gpu->stream);
}

void gpu_stop(struct gpu *gpu) {
    for (; gpu->event_count; gpu->event_count--)
        gpu->driver.cuEventDestroy(gpu->events[gpu->event_count - 1]);
    if (gpu->reports)
        gpu->driver.cuMemFree(gpu->reports);
    if (gpu->stream)
        gpu->driver.cuStreamDestroy(gpu->stream);
    gpu->reports = 0;
    gpu->stream = NULL;
}

void gpu_unload(struct gpu *gpu) {
    for (size_t i = 0; i < gpu->module_count; i++)
        if (gpu->modules[i])
            gpu->driver.cuModuleUnload(gpu->modules[i]);
    free(gpu->kernels);
    free(gpu->modules);
    free(gpu->events);
    free(gpu->edges);
    index_free(&gpu->module_by_key);
    index_free(&gpu->first_failure_by_module);
    text_free(&gpu->detail);
    text_free(&gpu->blindness);
}

bool gpu_load(struct gpu *gpu, size_t id, uint64_t key, const char *entries, const char *image,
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
    char *names = mem_string(entries), *rest = names;
    bool ok = true;
    for (size_t i = 0; ok && rest && i < MAX_STEPS; i++)
        ok = GPU(gpu, err, cuModuleGetFunction, &kernel->functions[i], kernel->module,
                 strsep(&rest, "\n"));
    free(names);
    return ok;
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

static bool check_grid(const struct contract *contract, const struct step *step, struct size size,
                       gt_error *err) {
    int64_t grid[3];
    const struct extents extents = extents_of(contract, size);
    if (!step_grid(contract, step, &extents, 1,
                   grid)) /* 1, so that a striding grid does not look too large */
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "a grid of %" PRId64 "x%" PRId64 "x%" PRId64
                          " blocks is more than the 2147483647x65535x65535 that CUDA allows",
                          grid[0], grid[1], grid[2]);
    return (grid[0] && grid[1] && grid[2]) ||
           gt_fail_as(err, ERROR_NO_RESULT, "the grid has no blocks; round its size up");
}

bool gpu_fit(struct gpu *gpu, struct kernel *kernel, struct size size, struct trial *trial,
             gt_error *err) {
    if (kernel->trouble)
        return gpu_reject(gpu, trial, TRIAL_NO_LAUNCH, "%s", kernel->trouble);
    bool ok = true;
    for (int i = 0; ok && i < kernel->plan.step_count; i++) {
        struct step *step = &kernel->plan.steps[i];
        kernel->fits[i] = (struct fit){.function = kernel->functions[step->entry]};
        ok = step_fit(&gpu->driver, &gpu->card.model, step, &kernel->fits[i], err) &&
             check_grid(&gpu->job->contract, step, size, err);
        step->max_blocks = step_cap(step, kernel->fits[i].resident);
    }
    trial->registers = kernel->fits->registers;
    trial->blocks_per_sm = kernel->fits->blocks_per_sm;
    if (ok || err->kind != ERROR_NO_RESULT)
        return ok;
    gpu_reject(gpu, trial, TRIAL_NO_LAUNCH, "%s", err->message);
    error_clear(err);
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
