#include "measure/problem_launch.h"

#include "dispatch/bindings.h"

enum { MOST_PIECES = 200 };

static bool bind_constant(struct gpu *gpu, const struct kernel *kernel, const char *name,
                          const struct support_buffer *buffer, gt_error *err) {
    gpu_address symbol = 0;
    size_t bytes = 0;
    if (gpu->driver.cuModuleGetGlobal(&symbol, &bytes, kernel->module, name) != 0)
        return kernel == &gpu->kernels[KERNEL_REFERENCE] ||
               gt_fail_as(err, ERROR_NO_RESULT, "the source has no global __constant__ '%s'", name);
    if (bytes < buffer_bytes(buffer))
        return gt_fail_as(err, ERROR_NO_RESULT, "the constant '%s' holds %zu bytes, not %zu", name,
                          bytes, buffer_bytes(buffer));
    return GPU(gpu, err, cuMemcpyDtoDAsync, symbol, buffer->data, buffer_bytes(buffer),
               gpu->stream);
}

/* Graphs that were captured earlier still use the smaller ones, so those stay. */
bool problem_reserve_scratch(struct gpu *gpu, const struct problem *call, const struct plan *plan,
                             gt_error *err) {
    struct problem *problem = gpu->problem;
    const struct call sized = call_of(&gpu->job->contract, call->size, NULL);
    const size_t needed =
        (size_t)(plan->growth[0].low ? gpu->job->contract.scratch_bytes + call_growth(plan, &sized)
                                     : bindings_workspace_bytes(&plan->bindings));
    if (needed <= problem->workspace_bytes)
        return true;
    const size_t bytes = MAX(needed, problem->workspace_bytes * 3 / 2);
    gpu_address memory = 0;
    if (!GPU(gpu, err, cuMemAlloc, &memory, bytes))
        return gt_fail_within(err, "its scratch buffers need %s", label_bytes((double)needed).text);
    *PUSH(problem->workspaces, problem->workspace_count) = problem->workspace = memory;
    problem->workspace_bytes = bytes;
    return !plan->growth[0].low || GPU(gpu, err, cuMemsetD8Async, memory, 0,
                                       (size_t)gpu->job->contract.scratch_bytes, gpu->stream);
}

bool problem_bind(struct gpu *gpu, const struct problem *problem, const struct kernel *kernel,
                  gt_error *err) {
    for (size_t i = 0; i < gpu->job->argument_count; i++)
        if (gpu->job->arguments[i].role == ROLE_CONSTANT &&
            !bind_constant(gpu, kernel, gpu->job->arguments[i].name, &problem->buffers[i], err))
            return false;
    return problem_reserve_scratch(gpu, problem, &kernel->plan, err);
}

/* A variant that takes lists gets its arrays in pieces: for timing a few large ones, and otherwise
 * more than one launch takes, of which some are tiny and most are misaligned. */
static struct list cut_into_pieces(const struct gpu *gpu, const struct problem *problem,
                                   const struct call *call, int64_t *words) {
    const bool timed = problem == gpu->problem;
    const int64_t usual =
        timed ? (call->elements / 16 / 4096 + 1) * 4096 : call->elements / 300 + 1;
    struct list list = {words, 0, 0};
    for (int64_t start = 0, length; start < call->elements; start += length) {
        length = timed ? usual
                 : list.count == 5
                     ? call->elements / 2
                     : (int64_t)(scatter((uint64_t)list.count) % (uint64_t)(2 * usual)) + 1;
        length = ++list.count == MOST_PIECES ? call->elements - start
                                             : MAX(MIN(length, call->elements - start), 1);
        words = list_cut(&gpu->job->contract, call, start, length, words);
    }
    return list;
}

bool problem_launch(struct gpu *gpu, const struct problem *problem, int set,
                    const struct kernel *kernel, const struct plan *plan, gt_error *err) {
    const struct contract *contract = &gpu->job->contract;
    gpu_address addresses[MAX_ARGUMENTS];
    void *args[MAX_ARGUMENTS];
    const int64_t *strides[MAX_ARGUMENTS];
    size_t count = 0;
    for (int i = 0; i < contract->argument_count; i++) {
        strides[count] = contract->arguments[i].strided ? problem->layouts[i].strides : NULL;
        addresses[i] = problem->buffers[i].data + (size_t)set * problem->set_bytes;
        if (contract->arguments[i].passing != PASS_SYMBOL)
            args[count++] = contract->arguments[i].passing == PASS_VALUE
                                ? (void *)problem->scalars[i]
                                : &addresses[i];
    }
    struct call call = call_of(contract, problem->size, args);
    call.strides = strides;
    const bool is_reference = kernel == &gpu->kernels[KERNEL_REFERENCE];
    const gpu_address scratch = plan->has_bindings || plan->growth[0].low ? gpu->problem->workspace
                                : is_reference && problem->notes          ? problem->notes
                                                                          : gpu->workspace;
    int64_t pieces[MOST_PIECES * (1 + LIST_MOST_ARGUMENTS)];
    const struct list list =
        plan->steps[0].listed ? cut_into_pieces(gpu, problem, &call, pieces) : (struct list){0};
    const struct launch launch = {contract,
                                  plan,
                                  kernel->fits,
                                  scratch,
                                  gpu->stream,
                                  gpu->mode.chained && !is_reference,
                                  gpu->card.model.arch >= 90,
                                  &list};
    return driver_check(&gpu->driver, steps_launch(&gpu->driver, &launch, &call),
                        plan->bindings.maps[0].rank ? "cuTensorMapEncodeTiled or cuLaunchKernel"
                                                    : "cuLaunchKernel",
                        err);
}
