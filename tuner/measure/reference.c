#include "measure/reference.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "generate/codegen.h"

static bool solve_on_gpu(struct gpu *gpu, struct problem *problem, gt_error *err) {
    const struct job *job = gpu->job;
    struct kernel *kernel = &gpu->kernels[KERNEL_REFERENCE];
    struct trial trial = {0};
    struct config first;
    space_config(&job->space, gpu->reference_point, &first);
    if (!codegen_plan(&(struct codegen){.job = job}, true, &first, &gpu->card.model, problem->size,
                      &trial.plan, err) ||
        !gpu_fit(gpu, kernel, problem->size, &trial, err))
        return false;
    if (trial.outcome != TRIAL_OK)
        return gt_fail_as(err, ERROR_NO_RESULT, "the reference cannot be launched: %s",
                          gpu->detail.data);
    bool ok = problem_bind(gpu, problem, kernel, err) &&
              problem_launch(gpu, problem, 0, kernel, &trial.plan, err);
    for (size_t i = 0; ok && i < job->argument_count; i++) {
        const struct support_buffer *buffer = &problem->buffers[i];
        ok = !buffer->want || GPU(gpu, err, cuMemcpyDtoDAsync, buffer->want, buffer->data,
                                  (size_t)(buffer->count * buffer->bytes), gpu->stream);
    }
    problem->inputs_intact = kind_is_template(job->kind);
    return ok;
}

static bool solve_on_host(struct gpu *gpu, struct problem *problem, struct arena *arena,
                          gt_error *err) {
    const struct job *job = gpu->job;
    void *arrays[JOB_MAX_ARGUMENTS];
    int64_t counts[JOB_MAX_ARGUMENTS], total = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        total += counts[i] = problem->buffers[i].count;
    if (total > JOB_MAX_HOST_VALUES)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "a reference in Lua takes up to %d values, and this size has %" PRId64
                          "; write the reference in CUDA",
                          JOB_MAX_HOST_VALUES, total);
    for (size_t i = 0; i < job->argument_count; i++) {
        const size_t bytes = (size_t)(counts[i] * problem->buffers[i].bytes);
        arrays[i] = bytes ? arena_alloc(arena, bytes, 1) : &problem->scalars[i];
        if (bytes && !gpu_download(gpu, arrays[i], problem->buffers[i].data, bytes, err))
            return false;
    }
    bool ok = job->calls->reference(job, problem->size, arrays, counts, err);
    for (size_t i = 0; ok && i < job->argument_count; i++)
        ok = !problem->buffers[i].want ||
             gpu_upload(gpu, problem->buffers[i].want, arrays[i],
                        (size_t)(counts[i] * problem->buffers[i].bytes), err);
    return ok;
}

static bool scale_tolerances(struct gpu *gpu, struct problem *problem, gt_error *err) {
    struct support_report reports[JOB_MAX_ARGUMENTS];
    if (!problem_inspect(gpu, problem, KERNEL_SURVEY, reports, err))
        return false;
    bool written = false;
    for (size_t i = 0; i < gpu->job->argument_count; i++) {
        struct support_buffer *buffer = &problem->buffers[i];
        const double count = (double)reports[i].exponent_count;
        const double exponent = (double)reports[i].exponent_sum / count - EXPONENT_BIAS;
        if (buffer->abs_tolerance < 0)
            buffer->abs_tolerance = count > 0 ? buffer->rel_tolerance * exp2(exponent + 0.5) : 0;
        written |= reports[i].written > 0;
    }
    /* An idle reference would pass every idle kernel. A few values may equal the poison. */
    return written || size_elements(problem->size) < 8 || !problem->launches ||
           kind_is_template(gpu->job->kind) ||
           gt_fail_as(err, ERROR_NO_RESULT,
                      "the reference changes no output, so it checks nothing");
}

bool reference_solve(struct gpu *gpu, struct problem *problem, gt_error *err) {
    if (gpu->job->reference == REFERENCE_NONE)
        return true;
    struct arena arena = {0};
    const bool ok = gpu->job->reference == REFERENCE_FUNCTION
                        ? solve_on_host(gpu, problem, &arena, err)
                        : solve_on_gpu(gpu, problem, err);
    arena_free(&arena);
    return ok && scale_tolerances(gpu, problem, err);
}
