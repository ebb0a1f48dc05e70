/* Checks a call, picks the variant and launches it. */
#include "runtime/record.h"
#include "runtime/runtime.h"

gt_status refuse_arrays(const gt_kernel *kernel, struct inspection found) {
    const char *name = kernel->lookup.arguments[found.position].name;
    const struct access *access = &kernel->lookup.table.contract->arguments[found.position];
    const struct access *other = &kernel->lookup.table.contract->arguments[found.other];
    const struct access *all = kernel->lookup.table.contract->arguments;
    size_t passed = 0; /* the fields of a struct count as one */
    for (const struct access *a = all; a < access; a++)
        passed += a->passing != PASS_SYMBOL && (!a->member_of || a->member_of != a[1].member_of);
    switch (found.flaw) {
    case FLAW_NO_ARGUMENT:
        return status_fail(GT_INVALID_ARGUMENT, "args[%zu] is NULL; it must be the address of '%s'",
                           passed, name);
    case FLAW_NULL: return status_fail(GT_INVALID_ARGUMENT, "'%s' is a NULL pointer", name);
    case FLAW_SIZE:
        return status_fail(
            GT_INVALID_ARGUMENT,
            "'%s' contradicts the size of the call, from which its script works it out", name);
    case FLAW_MISALIGNED: /* the script that counts an array also says how it is aligned */
        return status_fail(
            access->counted ? GT_UNVERIFIED : GT_INVALID_ARGUMENT,
            "'%s' must be aligned to %d bytes%s", name, (int)access->align,
            access->counted ? "; to verify the kernel with less, set `align` in its script" : "");
    case FLAW_STRIDES:
        return status_fail(GT_INVALID_ARGUMENT, "the strides of '%s' reach past 2^48 elements",
                           name);
    case FLAW_SPACED_PAIRS:
        return status_fail(GT_INVALID_ARGUMENT,
                           "'%s' has two elements to a byte, so its last stride must be 1", name);
    case FLAW_SELF_OVERLAP:
        return status_fail(GT_INVALID_ARGUMENT,
                           "'%s' is written, and its strides make it overlap itself", name);
    default:
        return status_fail(
            GT_INVALID_ARGUMENT, "'%s' and '%s' overlap%s",
            kernel->lookup.arguments[found.other].name, name,
            access->in_place && other->in_place
                ? "; an output may be the very same array as an input, or else apart"
            : access->counted && !(access->any_length && other->any_length)
                ? ", going by their counts; give one that depends on the data any_length = true"
                : "");
    }
}

gt_status refuse_size(const struct lookup *lookup, struct size size) {
    char *why = shapes_size_refusal(lookup->table.contract, lookup->arguments, size);
    status_fail(GT_INVALID_ARGUMENT, "%s", why ? why : "out of memory");
    free(why);
    return GT_INVALID_ARGUMENT;
}

gt_status refuse_decision(const struct lookup *lookup, struct size size, struct decision decision) {
    if (decision.trust == TRUST_NO_GRID)
        return status_fail(GT_INVALID_ARGUMENT, "size %s needs a larger grid than CUDA allows",
                           size_label(size).text);
    if (decision.trust == TRUST_NO_FIT)
        return status_fail(
            GT_NOT_FOUND,
            "this GPU is too small for every variant of '%s' at size %s, as tuned on "
            "%s; tune it here",
            lookup->series.name, size_label(size).text, lookup->series.device.name);
    return status_fail(GT_UNVERIFIED, "'%s' is not verified at size %s, with %s: %s",
                       lookup->series.name, size_label(size).text,
                       lookup->picks[decision.entry].variant->config, trust_reason(decision.trust));
}

static gt_status fail_driver(const gt_kernel *kernel, int code) {
    const char *meaning = NULL;
    kernel->driver.cuGetErrorString(code, &meaning);
    return status_fail(GT_CUDA_ERROR, "launching '%s' failed: %s (%d)", kernel->lookup.series.name,
                       meaning ? meaning : "unknown error", code);
}

static int wait_unless_captured(const struct driver *driver, void *stream) {
    int is_capturing = 0;
    const int code = driver->cuStreamGetCaptureInfo(stream, &is_capturing, NULL, NULL, NULL, NULL);
    return code || is_capturing ? code : driver->cuStreamSynchronize(stream);
}

/* In the kernel's context, and then the thread has again what it had. */
gt_status kernel_submit(gt_kernel *kernel, int entry, const struct call *call,
                        const struct list *list, const gt_launch_options *options) {
    const struct driver *driver = &kernel->driver;
    const struct dispatch_entry *chosen = &kernel->lookup.table.entries[entry];
    struct launch launch = {kernel->lookup.table.contract,
                            chosen->plan,
                            kernel->fits[entry],
                            (uintptr_t)options->workspace,
                            options->stream,
                            kernel->lookup.series.mode.chained,
                            kernel->variants[chosen->contender].can_wait,
                            list};
    if (launch.scratch && kernel->workspace_bytes && !chosen->plan->spares_scratch &&
        (options->workspace_bytes < kernel->workspace_bytes || launch.scratch % 256))
        return status_fail(GT_INVALID_ARGUMENT, "the workspace must have %zu bytes, aligned to 256",
                           kernel->workspace_bytes);
    void *before = NULL;
    int code = driver->cuCtxGetCurrent(&before);
    if (code || (before != kernel->context && (code = driver->cuCtxSetCurrent(kernel->context))))
        return fail_driver(kernel, code);
    code = workspaces_launch(driver, &kernel->workspaces, kernel->workspace_bytes, &launch, call);
    if (!code && options->waits)
        code = wait_unless_captured(driver, options->stream);
    if (before != kernel->context)
        driver->cuCtxSetCurrent(before);
    return code ? fail_driver(kernel, code) : GT_OK;
}

__attribute__((flatten)) gt_status kernel_launch(gt_kernel *kernel, const struct call *call,
                                                 const gt_launch_options *options) {
    const struct lookup *lookup = &kernel->lookup;
    if (!call->elements && !lookup->table.contract->runs_when_empty)
        return GT_OK;
    const uint64_t unset = atomic_load_explicit(&kernel->unset_constants, memory_order_relaxed);
    if (unset)
        return status_fail(GT_INVALID_ARGUMENT, "set the constant '%s' with gt_set_constant first",
                           lookup->arguments[__builtin_ctzll(unset)].name);
    const struct place place = dispatch_place(&lookup->table, call);
    const struct inspection found =
        dispatch_inspect(&lookup->table, call, place, kernel->card.model.arch);
    if (kernel->recorder && !found.flaw)
        record_call(kernel->recorder, lookup, call);
    const struct decision decision =
        dispatch(&lookup->table, &lookup->host, call, place, found.width);
    if (!trust_runs(decision.trust))
        return refuse_decision(lookup, call->size, decision);
    return found.flaw ? refuse_arrays(kernel, found)
                      : kernel_submit(kernel, decision.entry, call, NULL, options);
}

/* `rank` is how many dimensions the caller had the means to give. */
static gt_status launch(gt_kernel *kernel, const gt_launch_options *options, int rank,
                        void *const *args) {
    struct size size;
    if (!kernel || !args)
        return status_fail(GT_INVALID_ARGUMENT, "gt_launch: the kernel or args is NULL");
    if (size_import(options->size, 3, &size) != GT_OK)
        return GT_INVALID_ARGUMENT;
    const struct dispatch_table *table = &kernel->lookup.table;
    void *fields[MAX_ARGUMENTS];
    if (table->contract->struct_bytes[0])
        call_spread(table->contract, args, fields);
    const struct call call =
        call_of(table->contract, size, table->contract->struct_bytes[0] ? fields : args);
    if (table->contract->rank > rank)
        return status_fail(GT_INVALID_ARGUMENT,
                           "'%s' has %d dims; give their extents through gt_launch_arrays",
                           kernel->lookup.series.name, (int)table->contract->rank);
    if (call.elements < 0)
        return refuse_size(&kernel->lookup, size);
    if (kernel->needs_strides)
        return status_fail(GT_INVALID_ARGUMENT,
                           "the script of '%s' gives an array `strides`, so say how yours are laid "
                           "out through gt_launch_arrays",
                           kernel->lookup.series.name);
    const int used = table->contract->takes_extents ? (int)table->contract->rank
                     : table->tuned.linear          ? 1
                                                    : 3;
    if (!call.elements && !size_elements(size) && size_product(&size, (1 << used) - 1))
        return status_fail(GT_INVALID_ARGUMENT, "an unused dimension of a size is 1, not 0");
    return kernel_launch(kernel, &call, options);
}

gt_status gt_launch(gt_kernel *kernel, int64_t n, void *const *args, void *stream) {
    return launch(kernel, &(gt_launch_options){.size = {n, 1, 1}, .stream = stream}, 1, args);
}

gt_status gt_launch_ex(gt_kernel *kernel, const gt_launch_options *options, void *const *args) {
    gt_launch_options ours = {0};
    if (!options)
        return status_fail(GT_INVALID_ARGUMENT, "gt_launch_ex: the options are NULL");
    return struct_import(&ours, sizeof ours, options) ? launch(kernel, &ours, 3, args)
                                                      : GT_INVALID_ARGUMENT;
}
