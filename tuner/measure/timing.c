#include "measure/timing.h"

#include "measure/problem_launch.h"

enum { TRAIN_US = 2200, MAX_KEPT_TRAINS = 512 };

static bool time_single(struct gpu *gpu, struct kernel *kernel, gt_error *err) {
    double us = 0;
    if (!gpu_record(gpu, 0, err) ||
        !problem_launch(gpu, gpu->problem, 0, kernel, &kernel->plan, err) ||
        !gpu_record(gpu, 1, err) || !gpu_wait(gpu, err) || !gpu_elapsed_us(gpu, 0, &us, err))
        return false;
    kernel->single_us = kernel->single_us > 0 ? MIN(kernel->single_us, us) : us;
    return true;
}

/* All trains of a size are equally long, so that they share out the cost of starting alike. Only
 * slow kernels, to which that is nothing, get shorter ones. A first launch can be slow by itself,
 * so it takes a second to count as slow. */
static bool choose_length(struct gpu *gpu, struct kernel *kernel, gt_error *err) {
    const int usual = gpu->problem->launches;
    if (kernel->single_us <= 0 && !time_single(gpu, kernel, err))
        return false;
    if (kernel->single_us * usual > TRAIN_US && kernel->single_us < 50 * TRAIN_US &&
        !time_single(gpu, kernel, err))
        return false;
    kernel->launches = (int)MAX(1, MIN(usual, TRAIN_US / MAX(kernel->single_us, 1)));
    kernel->launches += gpu->problem->skews && kernel->launches % 2;
    return true;
}

static bool capture_train(struct gpu *gpu, const struct kernel *kernel, void **graph,
                          gt_error *err) {
    if (!GPU(gpu, err, cuStreamBeginCapture, gpu->stream, CAPTURE_THREAD_LOCAL))
        return false;
    bool ok = true;
    for (int i = 0; ok && i < kernel->launches; i++)
        ok = problem_launch(gpu, gpu->problem, i % gpu->problem->sets, kernel, &kernel->plan, err);
    const int code = gpu->driver.cuStreamEndCapture(gpu->stream, graph);
    return ok && driver_check(&gpu->driver, code, "cuStreamEndCapture", err);
}

static bool build_train(struct gpu *gpu, struct kernel *kernel, gt_error *err) {
    void *graph = NULL;
    const bool ok = problem_bind(gpu, gpu->problem, kernel, err) &&
                    choose_length(gpu, kernel, err) && capture_train(gpu, kernel, &graph, err) &&
                    GPU(gpu, err, cuGraphInstantiate, &kernel->train, graph, 0) &&
                    GPU(gpu, err, cuGraphUpload, kernel->train, gpu->stream);
    if (graph)
        gpu->driver.cuGraphDestroy(graph);
    return ok;
}

static void drop_trains(struct gpu *gpu) {
    for (size_t i = 0; i < gpu->kernel_count; i++) {
        if (gpu->kernels[i].train)
            gpu->driver.cuGraphExecDestroy(gpu->kernels[i].train);
        gpu->kernels[i].train = NULL;
    }
}

void timing_reset(struct gpu *gpu) {
    drop_trains(gpu);
    for (size_t i = 0; i < gpu->kernel_count; i++)
        gpu->kernels[i].single_us = 0;
}

/* Besides setting L2 up, this keeps the GPU busy while the host queues the timed train. A kernel of
 * one's own may branch on data that it has itself rewritten, as a sort does, so it gets fresh. */
static bool prepare_caches(struct gpu *gpu, const struct kernel *kernel, gt_error *err) {
    if (gpu->mode.warm && !GPU(gpu, err, cuGraphLaunch, kernel->train, gpu->stream))
        return false;
    if (gpu->job->generator->wraps_kernel && !problem_restore_inouts(gpu, gpu->problem, err))
        return false;
    return gpu->mode.warm ||
           GPU(gpu, err, cuMemsetD8Async, gpu->flush, 0, gpu->flush_bytes, gpu->stream);
}

bool timing_sample(struct gpu *gpu, struct kernel *const *kernels, size_t count, double *us,
                   gt_error *err) {
    size_t kept = 0;
    for (size_t i = 0; i < gpu->kernel_count; i++)
        kept += gpu->kernels[i].train != NULL;
    if (kept > MAX_KEPT_TRAINS)
        drop_trains(gpu);
    if (!gpu->problem->inputs_intact && !problem_restore(gpu, gpu->problem, err))
        return false;
    gpu->problem->inputs_intact = true;
    /* A train is built while those before it run. That may use the first two events. */
    for (size_t i = 0; i < count; i++)
        if ((!kernels[i]->train && !build_train(gpu, kernels[i], err)) ||
            !prepare_caches(gpu, kernels[i], err) || !gpu_record(gpu, 2 * i + 2, err) ||
            !GPU(gpu, err, cuGraphLaunch, kernels[i]->train, gpu->stream) ||
            !gpu_record(gpu, 2 * i + 3, err))
            return false;
    if (!gpu_wait(gpu, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!gpu_elapsed_us(gpu, 2 * i + 2, &us[i], err))
            return false;
        us[i] /= kernels[i]->launches;
    }
    return true;
}

/* Refills are left out of the time, so each train between two has events of its own. */
bool timing_burst(struct gpu *gpu, const struct kernel *kernel, int trains, double *us,
                  gt_error *err) {
    const bool refills = gpu->job->generator->wraps_kernel && job_has_role(gpu->job, ROLE_INOUT);
    const size_t spans = refills ? (size_t)trains : 1;
    bool ok = true;
    for (size_t span = 0; ok && span < spans; span++) {
        ok = (!refills || problem_restore_inouts(gpu, gpu->problem, err)) &&
             gpu_record(gpu, 2 * span, err);
        for (int i = 0; ok && i < (refills ? 1 : trains); i++)
            ok = GPU(gpu, err, cuGraphLaunch, kernel->train, gpu->stream);
        ok = ok && gpu_record(gpu, 2 * span + 1, err);
    }
    ok = ok && gpu_wait(gpu, err);
    *us = 0;
    for (size_t span = 0; ok && span < spans; span++) {
        double span_us = 0;
        ok = gpu_elapsed_us(gpu, 2 * span, &span_us, err);
        *us += span_us / trains / kernel->launches;
    }
    return ok;
}
