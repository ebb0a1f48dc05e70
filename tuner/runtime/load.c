/* Loads every variant that a launch could choose, so that launching needs no SQL and no loading. */
#include <stdlib.h>

#include "runtime/runtime.h"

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

static bool find_lookup(struct db *db, gt_kernel *kernel, struct lookup_request request,
                        gt_error *err) {
    const struct device *local = &kernel->card.model;
    struct lookup *lookup = &kernel->lookup;
    bool found = lookup_find(db, &request, lookup, err);
    if (!found && request.mode.chained && local->arch < 90) {
        request.mode.chained = false;
        lookup_free(lookup);
        found = lookup_find(db, &request, lookup, err);
    }
    if (!found)
        return false;
    const struct device *source = &lookup->series.device;
    lookup->host.borrowed = !device_is_own(source, local);
    lookup->host.foreign = !device_same_model(source, local);
    lookup->sm_count = local->sm_count;
    return series_is_launchable(&lookup->series) ||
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
    loaded->can_wait = code_can_wait(code->arch);
    char *rest = arena_string(&kernel->arena, code->entry);
    bool ok = true;
    for (size_t i = 0; ok && rest && i < MAX_STEPS; i++)
        ok = CALL(kernel, err, cuModuleGetFunction, &loaded->functions[i],
                  kernel->modules[at].handle, strsep(&rest, "\n"));
    return ok;
}

/* The cubin that was verified, where this GPU can run it, and else the PTX. */
static bool load_either(struct db *db, gt_kernel *kernel, size_t contender, struct arena *arena,
                        gt_error *err) {
    const int64_t series_id = kernel->lookup.series.id,
                  variant_id = kernel->lookup.variants[contender].variant_id;
    struct loaded *loaded = &kernel->variants[contender];
    const int arch = kernel->card.model.arch;
    const struct stored_code cubin = db_code(db, series_id, variant_id, "cubin", arena);
    const bool native = cubin.data && code_runs_on(cubin.arch, cubin.suffix, false, arch);
    if (native && load_code(kernel, &cubin, loaded, err))
        return true;
    const struct stored_code ptx = db_code(db, series_id, variant_id, "ptx", arena);
    if (ptx.data && code_runs_on(ptx.arch, ptx.suffix, true, arch))
        return load_code(kernel, &ptx, loaded, err);
    if (!native && ptx.data)
        error_set(err, ERROR_NO_RESULT, "it needs sm_%d%.1s%s, and this GPU is sm_%d", ptx.arch,
                  &ptx.suffix, ptx.suffix ? "" : " or later", arch);
    else if (!native)
        error_set(err, ERROR_NO_RESULT, "no code is stored for sm_%d; run its script again", arch);
    return false;
}

static bool fit_entry(gt_kernel *kernel, int index, gt_error *err) {
    struct lookup *lookup = &kernel->lookup;
    const struct dispatch_entry *entry = &lookup->table.entries[index];
    struct fit *fits = kernel->fits[index];
    for (int i = 0; i < entry->plan->step_count; i++) {
        const struct step *step = &entry->plan->steps[i];
        fits[i].function = kernel->variants[entry->contender].functions[step->entry];
        if (!fits[i].function) /* `err` has why */
            return false;
        if (!step_fit(&kernel->driver, &kernel->card.model, step, &fits[i], err))
            return gt_fail_within(err, "%s", lookup->variants[entry->contender].config);
    }
    kernel->workspace_bytes = MAX(kernel->workspace_bytes,
                                  plan_workspace_bytes(lookup->table.contract, entry->plan, fits));
    lookup->picks[index].trial.blocks_per_sm = fits->blocks_per_sm; /* for gt_kernel_query's grid */
    return true;
}

/* A variant that this GPU cannot run is passed over, as long as another can. */
static bool load_variants(struct db *db, gt_kernel *kernel, gt_error *err) {
    struct lookup *lookup = &kernel->lookup;
    const size_t entry_count = (size_t)lookup->table.entry_count;
    bool *unfit = arena_alloc(&kernel->arena, entry_count, sizeof *unfit), ok = true, some = false;
    kernel->variants = arena_alloc(&kernel->arena, lookup->variant_count, sizeof *kernel->variants);
    kernel->fits = arena_alloc(&kernel->arena, entry_count, sizeof *kernel->fits);
    lookup->host.unfit = unfit;
    lookup->host.fits = (const struct fit(*)[MAX_STEPS])kernel->fits;
    error_set(err, ERROR_NO_RESULT, "its code lacks a kernel");
    for (size_t i = 0; ok && i < lookup->variant_count; i++) {
        struct arena arena = {0};
        ok = load_either(db, kernel, i, &arena, err) || err->kind == ERROR_NO_RESULT;
        if (ok && err->kind != ERROR_NO_RESULT) /* its cubin failed, but its PTX did not */
            err->kind = ERROR_NO_RESULT;
        arena_free(&arena);
    }
    for (size_t i = 0; ok && i < entry_count; i++) {
        unfit[i] = !fit_entry(kernel, (int)i, err);
        some |= !unfit[i];
        ok = err->kind == ERROR_NO_RESULT;
    }
    return (ok && some) || gt_fail_within(err, "cannot load '%s', as tuned on %s",
                                          lookup->series.name, lookup->series.device.name);
}

static void unload_variants(gt_kernel *kernel) {
    for (; kernel->module_count; kernel->module_count--)
        kernel->driver.cuModuleUnload(kernel->modules[kernel->module_count - 1].handle);
}

/* Where this GPU can run nothing of the results that come first, it takes the next. */
static bool load_first_usable(struct db *db, gt_kernel *kernel, const char *name,
                              const gt_options *options, gt_error *err) {
    const bool named = options->device && !device_is_index(options->device);
    struct lookup_request request = {
        .filter = {name, options->types, NULL, options->objective, options->definition},
        .mode = {options->warm, options->chained},
        .device = named ? NULL : &kernel->card.model,
        .device_name = named ? options->device : NULL,
        .needs_code = true};
    if (!find_lookup(db, kernel, request, err))
        return false;
    bool loaded = load_variants(db, kernel, err);
    gt_error later = {.kind = err->kind};
    for (bool found = !named; !loaded && found && later.kind == ERROR_NO_RESULT;) {
        unload_variants(kernel);
        lookup_free(&kernel->lookup);
        request.passed_over++;
        found = find_lookup(db, kernel, request, &later);
        loaded = found && load_variants(db, kernel, &later);
    }
    error_clear(&later);
    return loaded;
}

static void prepare_launches(gt_kernel *kernel) {
    for (size_t i = 0; i < kernel->lookup.argument_count; i++)
        if (kernel->lookup.arguments[i].role == ROLE_CONSTANT)
            kernel->unset_constants |= (uint64_t)1 << i;
        else
            kernel->positions[kernel->position_count++] = i;
    for (size_t i = 0; i < kernel->position_count; i++)
        kernel->counted |= (uint64_t)(access_at(kernel, i)->counted != 0) << i;
    kernel->needs_strides = dispatch_needs_strides(&kernel->lookup.table);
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
    workspaces_open(&kernel->workspaces);
    bool ok = enter_context(kernel, loading->options.device, &before, err);
    if (ok) {
        const int mode = driver_swap_capture_mode(&kernel->driver, CAPTURE_RELAXED);
        ok = load_first_usable(db, kernel, loading->name, &loading->options, err);
        driver_swap_capture_mode(&kernel->driver, mode);
    }
    if (ok)
        prepare_launches(kernel);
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

struct outside kernel_enter(const gt_kernel *kernel) {
    struct outside before = {NULL, driver_swap_capture_mode(&kernel->driver, CAPTURE_RELAXED)};
    kernel->driver.cuCtxGetCurrent(&before.context);
    kernel->driver.cuCtxSetCurrent(kernel->context);
    return before;
}

void kernel_leave(const gt_kernel *kernel, struct outside before) {
    kernel->driver.cuCtxSetCurrent(before.context);
    driver_swap_capture_mode(&kernel->driver, before.capture_mode);
}

/* A primary context stays retained: the caller's memory may live in it. */
void gt_unload(gt_kernel *kernel) {
    if (!kernel)
        return;
    if (kernel->context) {
        const struct outside before = kernel_enter(kernel);
        unload_variants(kernel);
        workspaces_close(&kernel->driver, &kernel->workspaces);
        kernel_leave(kernel, before);
    }
    free(kernel->modules);
    arena_free(&kernel->arena);
    lookup_free(&kernel->lookup);
    free(kernel);
}
