/* Checks a call, picks the variant and launches it. Nothing here allocates unless it fails. */
#include "runtime/runtime.h"

enum { STREAM_PER_THREAD = 2 };

struct array {
    const struct argument *argument;
    uintptr_t begin, end;
    bool streamed; /* it has an element for each of a template's */
};

static gt_status check_pointer(const gt_kernel *kernel, const struct array *array) {
    const struct argument *argument = array->argument;
    const bool own = kernel->chart.series.kind == KIND_OWN;
    const int align = argument_align(argument, own);
    if (!array->begin && array->end)
        return status_fail(GT_INVALID_ARGUMENT, "'%s' is a NULL pointer", argument->name);
    if ((array->begin & (uintptr_t)(align - 1)) == 0)
        return GT_OK;
    return status_fail(own ? GT_UNVERIFIED : GT_INVALID_ARGUMENT,
                       "'%s' must be aligned to %d bytes%s", argument->name, align,
                       own ? "; to verify the kernel with less, set `align` in its script" : "");
}

/* A map may write an element where it has just read it, and nothing else may overlap. */
static gt_status check_overlap(const gt_kernel *kernel, const struct array *a,
                               const struct array *b) {
    const int writers = role_is_written(a->argument->role) + role_is_written(b->argument->role);
    if (!writers || a->begin >= b->end || b->begin >= a->end)
        return GT_OK;
    const bool is_map = kernel->chart.series.kind == KIND_MAP;
    if (is_map && writers == 1 && a->begin == b->begin && a->end == b->end)
        return GT_OK;
    return status_fail(
        GT_INVALID_ARGUMENT, "'%s' and '%s' overlap%s", b->argument->name, a->argument->name,
        is_map ? "; an output may be the very same array as an input, or else apart" : "");
}

/* The widest vector at which the arrays are all aligned alike. */
static int shared_width(const struct array *arrays, size_t count, int widest_bytes) {
    const struct array *leader = NULL;
    for (const struct array *a = arrays; a < arrays + count; a++)
        if (a->streamed && (!leader || a->argument->type->bytes < leader->argument->type->bytes))
            leader = a;
    int width = INT32_MAX;
    for (const struct array *a = arrays; leader && a < arrays + count; a++) {
        const int shift = __builtin_ctz((unsigned)a->argument->type->bytes);
        const uintptr_t lead =
            leader->begin >> __builtin_ctz((unsigned)leader->argument->type->bytes);
        const unsigned apart =
            (unsigned)(a->begin - (lead << shift)) & (unsigned)(widest_bytes - 1);
        if (a->streamed && apart)
            width = MIN(width, 1 << (__builtin_ctz(apart) - shift));
    }
    return width;
}

static gt_status check_arrays(const gt_kernel *kernel, const struct answer *answer,
                              struct size size, void *const *args, int *width) {
    const struct chart *chart = &kernel->chart;
    struct array arrays[JOB_MAX_ARGUMENTS];
    size_t count = 0;
    for (size_t i = 0; i < kernel->position_count; i++) {
        const struct argument *argument = &chart->arguments[kernel->positions[i]];
        if (!args[i])
            return status_fail(GT_INVALID_ARGUMENT,
                               "args[%zu] is NULL; it must be the address of '%s'", i,
                               argument->name);
        if (argument->role == ROLE_SCALAR)
            continue;
        const int64_t values = chart_values(chart, answer, kernel->positions[i], size);
        struct array *array = &arrays[count++];
        memcpy(&array->begin, args[i], sizeof array->begin);
        array->argument = argument;
        array->end =
            array->begin + (uintptr_t)(values < 0 ? 1 : values) * (uintptr_t)argument->type->bytes;
        array->streamed = chart->series.kind == KIND_MAP ||
                          (chart->series.kind == KIND_REDUCE && argument->role == ROLE_INPUT);
        gt_status status = check_pointer(kernel, array);
        for (const struct array *other = arrays; status == GT_OK && other < array; other++)
            status = check_overlap(kernel, array, other);
        if (status != GT_OK)
            return status;
    }
    *width = shared_width(arrays, count, kernel->card.model.arch >= 100 ? 32 : 16);
    return GT_OK;
}

/* A stream runs its launches in order, so one workspace serves them all. */
static gt_status find_workspace(gt_kernel *kernel, const gt_launch_options *options,
                                gpu_address *workspace) {
    static _Thread_local char this_thread;
    *workspace = (uintptr_t)options->workspace;
    if (*workspace)
        return options->workspace_bytes >= kernel->workspace_bytes && *workspace % 256 == 0
                   ? GT_OK
                   : status_fail(GT_INVALID_ARGUMENT,
                                 "the workspace must have %zu bytes, aligned to 256",
                                 kernel->workspace_bytes);
    const uintptr_t stream = (uintptr_t)options->stream;
    const uintptr_t owner = stream == STREAM_PER_THREAD ? (uintptr_t)&this_thread : MAX(stream, 1);
    for (size_t i = 0; i < kernel->workspace_count; i++) {
        uintptr_t held = atomic_load_explicit(&kernel->workspace_owners[i], memory_order_relaxed);
        if ((!held && atomic_compare_exchange_strong(&kernel->workspace_owners[i], &held, owner)) ||
            held == owner) {
            *workspace = kernel->workspaces + i * kernel->workspace_bytes;
            return GT_OK;
        }
    }
    return status_fail(
        GT_INVALID_ARGUMENT,
        "this reduction has run on %zu streams; give gt_launch_ex a workspace for more",
        kernel->workspace_count);
}

/* In the kernel's context. A thread that had none keeps it, as it would with the CUDA runtime. */
static gt_status submit(const gt_kernel *kernel, const struct loaded *variant,
                        const struct launch_config *config, void **parameters) {
    const struct driver *driver = &kernel->driver;
    void *before = NULL;
    int code = driver->cuCtxGetCurrent(&before);
    if (code == 0 && before != kernel->context)
        code = driver->cuCtxSetCurrent(kernel->context);
    if (code == 0)
        code = driver_launch(driver, variant->function, config, variant->chained, parameters);
    if (before && before != kernel->context)
        driver->cuCtxSetCurrent(before);
    if (code == 0)
        return GT_OK;
    const char *meaning = NULL;
    driver->cuGetErrorString(code, &meaning);
    return status_fail(GT_CUDA_ERROR, "launching '%s' failed: %s (%d)", kernel->chart.series.name,
                       meaning ? meaning : "unknown error", code);
}

static gt_status launch_pick(gt_kernel *kernel, const struct pick *pick, struct size size,
                             const gt_launch_options *options, void *const *args) {
    const struct plan *plan = &pick->trial.plan;
    int64_t grid[3], n = size_elements(size);
    gpu_address workspace = 0;
    if (!chart_grid(&kernel->chart, plan, size, grid))
        return status_fail(GT_INVALID_ARGUMENT, "size %s needs a larger grid than CUDA allows",
                           size_label(size).text);
    if (kernel->workspace_bytes && find_workspace(kernel, options, &workspace) != GT_OK)
        return GT_INVALID_ARGUMENT;
    struct launch_config config = {.shared = (unsigned)plan->shared, .stream = options->stream};
    for (int d = 0; d < 3; d++) {
        config.grid[d] = (unsigned)grid[d];
        config.block[d] = (unsigned)plan->block[d];
    }
    void *parameters[JOB_MAX_ARGUMENTS + 2];
    for (size_t i = 0; i < kernel->position_count; i++)
        parameters[i] = args[i];
    parameters[kernel->position_count] = &n; /* only templates read these two */
    parameters[kernel->position_count + 1] = &workspace;
    return submit(kernel, &kernel->variants[pick->slot], &config, parameters);
}

static gt_status launch(gt_kernel *kernel, const gt_launch_options *options, void *const *args) {
    struct size size;
    if (!kernel || !args)
        return status_fail(GT_INVALID_ARGUMENT, "gt_launch: the kernel or args is NULL");
    if (size_import(options->size, &size) != GT_OK)
        return GT_INVALID_ARGUMENT;
    const struct chart *chart = &kernel->chart;
    if (size.dim[0] > 0 && (size.dim[1] == 0 || size.dim[2] == 0) && chart->linear)
        return status_fail(GT_INVALID_ARGUMENT, "an unused dimension of a size is 1, not 0");
    if (size_elements(size) == 0 && chart->series.kind != KIND_REDUCE)
        return GT_OK;
    const uint64_t unset = atomic_load_explicit(&kernel->unset_constants, memory_order_relaxed);
    if (unset)
        return status_fail(GT_INVALID_ARGUMENT, "set the constant '%s' with gt_set_constant first",
                           chart->arguments[__builtin_ctzll(unset)].name);
    const struct answer answer = chart_answer(chart, size);
    if (!answer.covered && answer.pick->failed_elsewhere)
        return status_fail(
            GT_UNVERIFIED,
            "'%s' is not verified at size %s, and %s is wrong at another; tune that size",
            chart->series.name, size_label(size).text, answer.pick->config);
    if (!answer.covered)
        return status_fail(
            GT_UNVERIFIED,
            "'%s' is not verified at size %s; tune that size, or declare any_size or "
            "size_multiple in its script",
            chart->series.name, size_label(size).text);
    int width = 1;
    const gt_status status = check_arrays(kernel, &answer, size, args, &width);
    return status == GT_OK
               ? launch_pick(kernel, answer_narrowed(&answer, width), size, options, args)
               : status;
}

gt_status gt_launch(gt_kernel *kernel, int64_t n, void *const *args, void *stream) {
    return launch(kernel, &(gt_launch_options){.size = {n, 1, 1}, .stream = stream}, args);
}

gt_status gt_launch_ex(gt_kernel *kernel, const gt_launch_options *options, void *const *args) {
    gt_launch_options ours = {0};
    if (!options)
        return status_fail(GT_INVALID_ARGUMENT, "gt_launch_ex: the options are NULL");
    return struct_import(&ours, sizeof ours, options) ? launch(kernel, &ours, args)
                                                      : GT_INVALID_ARGUMENT;
}
