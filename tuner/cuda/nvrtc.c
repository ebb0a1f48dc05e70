#include "cuda/nvrtc.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"

#define SYMBOL_ROW(name, suffix, parameters) {#name suffix, offsetof(struct nvrtc, name)},
static const struct symbol symbols[] = {NVRTC_CALLS(SYMBOL_ROW)};

#define OWNED(nvrtc, ...) ((char *)arena_own(&(nvrtc)->arena, text_format(__VA_ARGS__)))

struct label cuda_version_label(int version) {
    return label_format("%d.%d", version / 1000, version % 1000 / 10);
}

static const char *toolkit_of_nvcc(struct nvrtc *nvrtc) {
    char *rest = arena_string(&nvrtc->arena, env_value("PATH"));
    while (rest) {
        char *nvcc = realpath(OWNED(nvrtc, "%s/nvcc", strsep(&rest, ":")), NULL);
        if (nvcc)
            return arena_own(
                &nvrtc->arena,
                path_folder(arena_own(&nvrtc->arena, path_folder(arena_own(&nvrtc->arena, nvcc)))));
    }
    return NULL;
}

struct search {
    int driver_version, too_new;
    struct text tried;
};

static bool try_library(struct nvrtc *nvrtc, struct search *search, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    int major = 0, minor = 0;
    Dl_info found;
    if (!library || symbols_bind(library, symbols, LENGTH(symbols), nvrtc) ||
        nvrtc->nvrtcVersion(&major, &minor) || !dladdr(dlsym(library, "nvrtcVersion"), &found))
        return false;
    nvrtc->version = 1000 * major + 10 * minor;
    if (search->driver_version && major > search->driver_version / 1000) {
        search->too_new = nvrtc->version;
        return false;
    }
    nvrtc->path = arena_string(&nvrtc->arena, found.dli_fname);
    /* NVRTC asks the loader for its builtins by name, and does not look beside itself. */
    const char *folder = arena_own(&nvrtc->arena, path_folder(nvrtc->path));
    dlopen(OWNED(nvrtc, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor), RTLD_LAZY);
    return true;
}

/* `folder` ends in a slash, or is empty for the loader's own path. */
static bool try_folder(struct nvrtc *nvrtc, struct search *search, const char *folder) {
    const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (try_library(nvrtc, search, OWNED(nvrtc, "%s%s", folder, names[i])))
            return true;
    return false;
}

static bool try_toolkit(struct nvrtc *nvrtc, struct search *search, const char *root) {
    if (!root)
        return false;
    text_join(&search->tried, ", ", root);
    return try_folder(nvrtc, search, OWNED(nvrtc, "%s/lib64/", root)) ||
           try_folder(nvrtc, search, OWNED(nvrtc, "%s/lib/", root));
}

static bool find_library(struct nvrtc *nvrtc, struct search *search) {
    const char *named = env_value("GRIDTUNE_NVRTC");
    text_add(&search->tried, named ? named : "the loader's path");
    if (named)
        return try_library(nvrtc, search, named);
    return try_toolkit(nvrtc, search, env_value("CUDA_PATH")) ||
           try_toolkit(nvrtc, search, env_value("CUDA_HOME")) || try_folder(nvrtc, search, "") ||
           try_toolkit(nvrtc, search, toolkit_of_nvcc(nvrtc)) ||
           try_toolkit(nvrtc, search, "/usr/local/cuda");
}

/* The headers beside the library come first, since they are of its version. */
static void find_headers(struct nvrtc *nvrtc) {
    const char *real =
        arena_own(&nvrtc->arena, realpath(nvrtc->path, NULL)); /* conda links to it */
    const char *folder = arena_own(&nvrtc->arena, path_folder(real ? real : nvrtc->path));
    const char *const roots[] = {OWNED(nvrtc, "%s/..", folder), env_value("CUDA_PATH"),
                                 env_value("CUDA_HOME"), OWNED(nvrtc, "%s/../..", folder)};
    struct text tried = {0};
    for (size_t i = 0; i < LENGTH(roots) && !nvrtc->headers; i++) {
        if (!roots[i])
            continue;
        const char *include = OWNED(nvrtc, "%s/include", roots[i]);
        text_join(&tried, ", ", include);
        if (file_exists(OWNED(nvrtc, "%s/cuda_fp16.h", include)))
            nvrtc->headers = arena_own(&nvrtc->arena, realpath(include, NULL));
    }
    nvrtc->header_search = arena_own(&nvrtc->arena, text_take(&tried));
}

static bool list_archs(struct nvrtc *nvrtc) {
    if (nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->arch_count) || nvrtc->arch_count <= 0)
        return false;
    nvrtc->archs = arena_alloc(&nvrtc->arena, (size_t)nvrtc->arch_count, sizeof(int));
    return nvrtc->nvrtcGetSupportedArchs(nvrtc->archs) == 0;
}

bool nvrtc_open(struct nvrtc *nvrtc, int driver_version, gt_error *err) {
    *nvrtc = (struct nvrtc){0};
    struct search search = {.driver_version = driver_version};
    const bool ok = find_library(nvrtc, &search) && list_archs(nvrtc);
    if (ok)
        find_headers(nvrtc);
    else if (search.too_new)
        error_set(err, ERROR_NO_GPU,
                  "NVRTC %s is newer than the driver, which supports CUDA %s; update the driver, "
                  "or point CUDA_PATH at an older toolkit",
                  cuda_version_label(search.too_new).text, cuda_version_label(driver_version).text);
    else
        error_set(err, ERROR_NO_GPU,
                  "cannot load NVRTC (looked in %s); install the CUDA toolkit 12 or 13, or set "
                  "CUDA_PATH to it",
                  search.tried.data);
    text_free(&search.tried);
    if (!ok)
        nvrtc_close(nvrtc);
    return ok;
}

void nvrtc_close(struct nvrtc *nvrtc) {
    arena_free(&nvrtc->arena);
}

bool nvrtc_target(const struct nvrtc *nvrtc, int arch, bool or_ptx, struct target *target,
                  gt_error *err) {
    struct text known = {0};
    *target = (struct target){0};
    for (int i = 0; i < nvrtc->arch_count; i++) {
        text_join(&known, ", ", label_format("sm_%d", nvrtc->archs[i]).text);
        if (nvrtc->archs[i] <= arch)
            *target = (struct target){nvrtc->archs[i], nvrtc->archs[i] != arch, 0};
    }
    const bool ok = target->arch && (or_ptx || !target->ptx);
    if (!ok)
        error_set(err, or_ptx ? ERROR_NO_GPU : ERROR_BAD_INPUT,
                  "NVRTC %s cannot compile for sm_%d; it knows %s",
                  cuda_version_label(nvrtc->version).text, arch, known.data);
    text_free(&known);
    return ok;
}
