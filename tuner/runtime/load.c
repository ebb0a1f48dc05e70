/* Loads every variant that a launch could choose, so that launching needs no SQL and no loading. */
#include <stdlib.h>

#include "dispatch/wiring.h"
#include "runtime/runtime.h"

enum { LEAST_WORKSPACES = 16 };

/* Leaves the kernel's context current; `before` is what was. */
static bool enter_context(gt_kernel *kernel, const char *selector, void **before, gt_error *err) {
    int ordinal = 0, handle = 0;
    if (!driver_open(&kernel->driver, err) || !CALL(kernel, err, cuCtxGetCurrent, before) ||
        (*before && !CALL(kernel, err, cuCtxGetDevice, &ordinal)))
        return false;
    const int wanted =
        selector && device_is_index(selector) ? (int)strtol(selector, NULL, 10) : ordinal;
    if (!card_describe(&kernel->driver, wanted, &kernel->arena, &kernel->card, err))
        return false;
    kernel->context = *before;
    if (*before && wanted == ordinal)
        return true;
    kernel->context = NULL;
    return CALL(kernel, err, cuDeviceGet, &handle, wanted) &&
           CALL(kernel, err, cuDevicePrimaryCtxRetain, &kernel->context, handle) &&
           CALL(kernel, err, cuCtxSetCurrent, kernel->context);
}

static bool find_chart(struct db *db, gt_kernel *kernel, struct chart_request request,
                       gt_error *err) {
    const struct device *local = &kernel->card.model;
    struct chart *chart = &kernel->chart;
    bool found = chart_find(db, &request, chart, err);
    if (!found && request.mode.chained && local->arch < 90) {
        request.mode.chained = false;
        chart_free(chart);
        found = chart_find(db, &request, chart, err);
    }
    if (!found)
        return false;
    const struct device *source = &chart->series.device;
    chart->host.borrowed = !device_is_own(source, local);
    chart->host.foreign = !device_same_model(source, local);
    chart->sm_count = local->sm_count;
    return series_is_launchable(&chart->series) ||
           gt_fail_as(err, ERROR_UNVERIFIED,
                      "'%s' was replayed from a recording of other code; tune it on a GPU",
                      request.filter.name);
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
    loaded->can_wait = code->arch >= 90;
    char *rest = arena_string(&kernel->arena, code->entry);
    bool ok = true;
    for (size_t i = 0; ok && rest && i < MAX_STEPS; i++)
        ok = CALL(kernel, err, cuModuleGetFunction, &loaded->functions[i],
                  kernel->modules[at].handle, strsep(&rest, "\n"));
    return ok;
}

/* Machine code, and PTX for a family, run on the later minor versions; plain PTX on all that
 * follow. */
static bool runs_on(const struct stored_code *code, bool is_ptx, int arch) {
    if (!code->data || code->suffix == 'a')
        return code->data && code->arch == arch;
    return code->arch <= arch && ((is_ptx && !code->suffix) || code->arch / 10 == arch / 10);
}

/* The cubin that was verified, where this GPU can run it, and else the PTX. */
static bool load_either(struct db *db, gt_kernel *kernel, size_t contender, struct arena *arena,
                        gt_error *err) {
    const int64_t series_id = kernel->chart.series.id,
                  variant_id = kernel->chart.variants[contender].variant_id;
    struct loaded *loaded = &kernel->variants[contender];
    const int arch = kernel->card.model.arch;
    const struct stored_code cubin = db_code(db, series_id, variant_id, "cubin", arena);
    const bool native = runs_on(&cubin, false, arch);
    if (native && load_code(kernel, &cubin, loaded, err))
        return true;
    const struct stored_code ptx = db_code(db, series_id, variant_id, "ptx", arena);
    if (runs_on(&ptx, true, arch))
        return load_code(kernel, &ptx, loaded, err);
    if (!native && ptx.data)
        error_set(err, ERROR_NO_RESULT, "it needs sm_%d%.1s%s, and this GPU is sm_%d", ptx.arch,
                  &ptx.suffix, ptx.suffix ? "" : " or later", arch);
    else if (!native)
        error_set(err, ERROR_NO_RESULT, "no code is stored for sm_%d; run its script again", arch);
    return false;
}

/* In whole lines, so that two workspaces share none. */
static size_t workspace_bytes_of(const struct contract *contract, int64_t blocks) {
    const int64_t bytes = blocks && contract->scratch_per_block
                              ? blocks * contract->scratch_per_block
                              : contract->scratch_bytes;
    return ((size_t)bytes + 255) / 256 * 256;
}

static bool fit_route(gt_kernel *kernel, int index, gt_error *err) {
    struct chart *chart = &kernel->chart;
    const struct route *route = &chart->routes.routes[index];
    struct fit *fits = kernel->fits[index];
    for (int i = 0; i < route->plan->step_count; i++) {
        const struct step *step = &route->plan->steps[i];
        fits[i].function = kernel->variants[route->contender].functions[step->entry];
        if (!fits[i].function) /* `err` has why */
            return false;
        if (!step_fit(&kernel->driver, &kernel->card.model, step, &fits[i], err))
            return gt_fail_within(err, "%s", chart->variants[route->contender].config);
        if (!route->plan->spares_scratch)
            kernel->workspace_bytes =
                MAX(kernel->workspace_bytes,
                    workspace_bytes_of(chart->routes.contract, step_cap(step, fits[i].resident)));
    }
    kernel->workspace_bytes =
        MAX(kernel->workspace_bytes, (size_t)wiring_workspace_bytes(&route->plan->wiring));
    chart->picks[index].trial.blocks_per_sm = fits->blocks_per_sm; /* for gt_kernel_query's grid */
    return true;
}

/* A variant that this GPU cannot run is passed over, as long as another can. */
static bool load_variants(struct db *db, gt_kernel *kernel, gt_error *err) {
    struct chart *chart = &kernel->chart;
    const size_t route_count = (size_t)chart->routes.route_count;
    bool *unfit = arena_alloc(&kernel->arena, route_count, sizeof *unfit), ok = true, some = false;
    kernel->variants = arena_alloc(&kernel->arena, chart->variant_count, sizeof *kernel->variants);
    kernel->fits = arena_alloc(&kernel->arena, route_count, sizeof *kernel->fits);
    chart->host.unfit = unfit;
    error_set(err, ERROR_NO_RESULT, "its code lacks a kernel");
    for (size_t i = 0; ok && i < chart->variant_count; i++) {
        struct arena arena = {0};
        ok = load_either(db, kernel, i, &arena, err) || err->kind == ERROR_NO_RESULT;
        if (ok && err->kind != ERROR_NO_RESULT) /* its cubin failed, but its PTX did not */
            err->kind = ERROR_NO_RESULT;
        arena_free(&arena);
    }
    for (size_t i = 0; ok && i < route_count; i++) {
        unfit[i] = !fit_route(kernel, (int)i, err);
        some |= !unfit[i];
        ok = err->kind == ERROR_NO_RESULT;
    }
    return (ok && some) || gt_fail_within(err, "cannot load '%s', as tuned on %s",
                                          chart->series.name, chart->series.device.name);
}

static void unload_variants(gt_kernel *kernel) {
    for (; kernel->module_count; kernel->module_count--)
        kernel->driver.cuModuleUnload(kernel->modules[kernel->module_count - 1].handle);
}

/* Where this GPU can run nothing of the results that come first, it takes the next. */
static bool load_first_usable(struct db *db, gt_kernel *kernel, const char *name,
                              const gt_options *options, gt_error *err) {
    const bool named = options->device && !device_is_index(options->device);
    struct chart_request request = {
        .filter = {name, options->types, NULL, options->objective, options->definition},
        .mode = {options->warm, options->chained},
        .device = named ? NULL : &kernel->card.model,
        .device_name = named ? options->device : NULL,
        .needs_code = true};
    if (!find_chart(db, kernel, request, err))
        return false;
    bool loaded = load_variants(db, kernel, err);
    gt_error later = {.kind = err->kind};
    for (bool found = !named; !loaded && found && later.kind == ERROR_NO_RESULT;) {
        unload_variants(kernel);
        chart_free(&kernel->chart);
        request.passed_over++;
        found = find_chart(db, kernel, request, &later);
        loaded = found && load_variants(db, kernel, &later);
    }
    error_clear(&later);
    return loaded;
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
    const size_t most = (size_t)kernel->chart.routes.contract->scratch_bytes;
    kernel->workspace_count =
        most ? (int)MAX(LEAST_WORKSPACES,
                        MIN(MAX_WORKSPACES, LEAST_WORKSPACES * most / kernel->workspace_bytes))
             : leases_affordable((int64_t)kernel->workspace_bytes);
    const size_t bytes = (size_t)kernel->workspace_count * kernel->workspace_bytes;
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
    kernel->recorder = loading->db->recorder;
    pthread_mutex_init(&kernel->lease_lock, NULL);
    const bool ok = enter_context(kernel, loading->options.device, &before, err) &&
                    load_first_usable(db, kernel, loading->name, &loading->options, err) &&
                    prepare_launches(kernel, err);
    /* A program that leaves starting the driver to this call counts on it for a context too. */
    if (kernel->context && (!driver_take_start() || before) && kernel->context != before)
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
        unload_variants(kernel);
        if (kernel->workspaces)
            kernel->driver.cuMemFree(kernel->workspaces);
        kernel->driver.cuCtxSetCurrent(before);
    }
    free(kernel->modules);
    arena_free(&kernel->arena);
    pthread_mutex_destroy(&kernel->lease_lock);
    chart_free(&kernel->chart);
    free(kernel);
}
