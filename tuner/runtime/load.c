/* Loads every variant that a launch could choose, so that launching needs no SQL and no loading. */
#include <stdlib.h>

#include "runtime/runtime.h"

enum { WORKSPACE_POOL_BYTES = 16 * REDUCE_WORKSPACE_BYTES }; /* so at least 16 streams have one */

/* Leaves the kernel's context current; `before` is what was. */
static bool enter_context(gt_kernel *kernel, const char *selector, void **before, gt_error *err) {
    int ordinal = 0, handle = 0;
    if (!driver_open(&kernel->driver, err) || !CALL(kernel, err, cuCtxGetCurrent, before) ||
        (*before && !CALL(kernel, err, cuCtxGetDevice, &ordinal)))
        return false;
    const int wanted =
        selector && device_is_index(selector) ? (int)strtol(selector, NULL, 10) : ordinal;
    if (!card_describe(&kernel->driver, wanted, &kernel->chart.arena, &kernel->card, err))
        return false;
    kernel->context = *before;
    if (*before && wanted == ordinal)
        return true;
    kernel->retained = CALL(kernel, err, cuDeviceGet, &handle, wanted) &&
                       CALL(kernel, err, cuDevicePrimaryCtxRetain, &kernel->context, handle);
    return kernel->retained && CALL(kernel, err, cuCtxSetCurrent, kernel->context);
}

static bool find_chart(struct db *db, gt_kernel *kernel, const char *name,
                       const gt_options *options, gt_error *err) {
    const struct device *local = &kernel->card.model;
    const bool named = options->device && !device_is_index(options->device);
    struct chart_request request = {.name = name,
                                    .mode = {options->warm, options->chained},
                                    .device = named ? NULL : local,
                                    .device_name = options->device,
                                    .needs_code = true};
    struct chart *chart = &kernel->chart;
    bool found = chart_find(db, &request, chart, err);
    if (!found && request.mode.chained && local->arch < 90) {
        request.mode.chained = false;
        found = chart_find(db, &request, chart, err);
    }
    if (!found)
        return false;
    const struct device *source = &chart->series.device;
    chart->borrowed = source->origin != ORIGIN_MEASURED || !device_same_model(source, local);
    return chart->series.verified || source->origin == ORIGIN_MEASURED ||
           gt_fail_as(err, ERROR_UNVERIFIED,
                      "'%s' was replayed from a recording of other code; tune it on a GPU", name);
}

static bool load_code(gt_kernel *kernel, const struct stored_code *code, struct loaded *loaded,
                      gt_error *err) {
    size_t at = 0;
    while (at < kernel->module_count && kernel->modules[at].blob_id != code->blob_id)
        at++;
    if (at == kernel->module_count) {
        void *handle = NULL;
        if (!CALL(kernel, err, cuModuleLoadData, &handle, code->data))
            return false;
        *PUSH(kernel->modules, kernel->module_count) =
            (struct loaded_module){code->blob_id, handle};
    }
    /* Code for an older architecture does not wait for the kernel before it. */
    loaded->chained = kernel->chart.series.mode.chained && code->arch >= 90;
    return CALL(kernel, err, cuModuleGetFunction, &loaded->function, kernel->modules[at].handle,
                code->entry);
}

/* The cubin that was verified, where this GPU can run it, and else the PTX. */
static bool load_either(struct db *db, gt_kernel *kernel, const struct pick *pick,
                        struct arena *arena, gt_error *err) {
    const struct series *series = &kernel->chart.series;
    struct loaded *loaded = &kernel->variants[pick->slot];
    const int arch = kernel->card.model.arch;
    const struct stored_code cubin = db_code(db, series->id, pick->variant_id, "cubin", arena);
    const bool native = cubin.data && cubin.arch == arch;
    if (native && load_code(kernel, &cubin, loaded, err))
        return true;
    const struct stored_code ptx = db_code(db, series->id, pick->variant_id, "ptx", arena);
    if (ptx.data && ptx.arch <= arch)
        return load_code(kernel, &ptx, loaded, err);
    if (!native && ptx.data)
        error_set(err, ERROR_NO_RESULT, "it needs sm_%d or later, and this GPU is sm_%d", ptx.arch,
                  arch);
    else if (!native)
        error_set(err, ERROR_NO_RESULT, "no code is stored for sm_%d; run its script again", arch);
    return false;
}

static bool fit_pick(gt_kernel *kernel, struct pick *pick, gt_error *err) {
    if (!pick->variant_id)
        return true;
    struct plan *plan = &pick->trial.plan;
    void *function = kernel->variants[pick->slot].function;
    const struct device *card = &kernel->card.model;
    int static_shared = 0, max_threads = 0, blocks_per_sm = 0;
    if (!CALL(kernel, err, cuFuncGetAttribute, &static_shared, FUNCTION_STATIC_SHARED, function) ||
        !CALL(kernel, err, cuFuncGetAttribute, &max_threads, FUNCTION_MAX_THREADS, function))
        return false;
    if (plan_threads(plan) > max_threads || static_shared + plan->shared > card->shared_per_block)
        return gt_fail_as(
            err, ERROR_NO_RESULT,
            "%s needs blocks of %lld threads and %lld bytes of shared memory; this GPU "
            "allows it %d and %d",
            pick->config, (long long)plan_threads(plan), (long long)(static_shared + plan->shared),
            max_threads, card->shared_per_block);
    if ((plan->shared &&
         !CALL(kernel, err, cuFuncSetAttribute, function, FUNCTION_MAX_DYNAMIC_SHARED,
               card->shared_per_block - static_shared)) ||
        (plan->waves &&
         !CALL(kernel, err, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks_per_sm, function,
               (int)plan_threads(plan), (size_t)plan->shared)))
        return false;
    plan_fit(plan, (int64_t)blocks_per_sm * card->sm_count);
    if (kernel->chart.series.kind == KIND_REDUCE) /* in whole lines, so that slots share none */
        kernel->workspace_bytes =
            MAX(kernel->workspace_bytes,
                ((size_t)plan->max_blocks * REDUCE_SLOT_BYTES + 255) / 256 * 256);
    return true;
}

static bool fit_picks(gt_kernel *kernel, gt_error *err) {
    struct chart *chart = &kernel->chart;
    bool ok = true;
    for (struct station *s = chart->stations; ok && s < chart->stations + chart->station_count;
         s++) {
        ok = fit_pick(kernel, &s->winner, err) && fit_pick(kernel, &s->onward, err) &&
             fit_pick(kernel, &s->pinned, err);
        for (size_t i = 0; ok && i < s->narrower_count; i++)
            ok = fit_pick(kernel, &s->narrower[i], err);
    }
    for (size_t i = 0; ok && i < chart->pin_count; i++)
        ok = fit_pick(kernel, &chart->pins[i].pick, err);
    return ok;
}

static bool load_variants(struct db *db, gt_kernel *kernel, gt_error *err) {
    const struct chart *chart = &kernel->chart;
    kernel->variants = mem_alloc(chart->variant_count, sizeof *kernel->variants);
    bool ok = true;
    for (size_t slot = 0; ok && slot < chart->variant_count; slot++) {
        struct arena arena = {0};
        ok = load_either(db, kernel, chart->variants[slot], &arena, err);
        arena_free(&arena);
    }
    return (ok && fit_picks(kernel, err)) ||
           gt_fail_within(err, "cannot load '%s', as tuned on %s", chart->series.name,
                          chart->series.device.name);
}

/* On a stream of its own, so that it does not wait for the caller's work. */
bool kernel_write(gt_kernel *kernel, gpu_address to, const void *from, size_t bytes,
                  gt_error *err) {
    void *stream = NULL;
    if (!CALL(kernel, err, cuStreamCreate, &stream, STREAM_NON_BLOCKING))
        return false;
    const bool ok = (from ? CALL(kernel, err, cuMemcpyHtoDAsync, to, from, bytes, stream)
                          : CALL(kernel, err, cuMemsetD8Async, to, 0, bytes, stream)) &&
                    CALL(kernel, err, cuStreamSynchronize, stream);
    kernel->driver.cuStreamDestroy(stream);
    return ok;
}

static bool prepare_launches(gt_kernel *kernel, gt_error *err) {
    for (size_t i = 0; i < kernel->chart.argument_count; i++)
        if (kernel->chart.arguments[i].role == ROLE_CONSTANT)
            kernel->unset_constants |= (uint64_t)1 << i;
        else
            kernel->positions[kernel->position_count++] = i;
    if (!kernel->workspace_bytes)
        return true;
    kernel->workspace_count = MIN(MAX_WORKSPACES, WORKSPACE_POOL_BYTES / kernel->workspace_bytes);
    const size_t bytes = kernel->workspace_count * kernel->workspace_bytes;
    return CALL(kernel, err, cuMemAlloc, &kernel->workspaces, bytes) &&
           kernel_write(kernel, kernel->workspaces, NULL, bytes, err);
}

struct loading {
    gt_db *db;
    const char *name;
    gt_options options;
    gt_kernel *kernel;
};

static bool load(void *context, gt_error *err) {
    struct loading *loading = context;
    gt_kernel *kernel = loading->kernel = mem_alloc(1, sizeof *kernel);
    struct db *db = loading->db->db;
    void *before = NULL;
    const bool ok = enter_context(kernel, loading->options.device, &before, err) &&
                    find_chart(db, kernel, loading->name, &loading->options, err) &&
                    load_variants(db, kernel, err) && prepare_launches(kernel, err);
    if (before && kernel->retained)
        kernel->driver.cuCtxSetCurrent(before);
    return ok;
}

gt_status gt_load(gt_db *db, const char *name, const gt_options *options, gt_kernel **kernel) {
    struct loading loading = {.db = db, .name = name};
    if (kernel)
        *kernel = NULL;
    if (!db || !name || !kernel)
        return status_fail(GT_INVALID_ARGUMENT, "gt_load: the database, name or result is NULL");
    if (!struct_import(&loading.options, sizeof loading.options, options))
        return GT_INVALID_ARGUMENT;
    const gt_status status = status_protect_read(db, load, &loading);
    if (status == GT_OK)
        *kernel = loading.kernel;
    else
        gt_unload(loading.kernel);
    return status;
}

void *kernel_enter(const gt_kernel *kernel) {
    void *before = NULL;
    kernel->driver.cuCtxGetCurrent(&before);
    kernel->driver.cuCtxSetCurrent(kernel->context);
    return before;
}

/* A primary context stays retained: the caller's memory may live in it. */
void gt_unload(gt_kernel *kernel) {
    if (!kernel)
        return;
    if (kernel->context) {
        void *before = kernel_enter(kernel);
        for (size_t i = 0; i < kernel->module_count; i++)
            kernel->driver.cuModuleUnload(kernel->modules[i].handle);
        if (kernel->workspaces)
            kernel->driver.cuMemFree(kernel->workspaces);
        kernel->driver.cuCtxSetCurrent(before);
    }
    free(kernel->modules);
    free(kernel->variants);
    chart_free(&kernel->chart);
    free(kernel);
}
