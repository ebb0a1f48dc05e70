#include "cuda/nvrtc.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define SYMBOL_ROW(name, suffix, parameters) {#name suffix, offsetof(struct nvrtc, name)},
static const struct symbol symbols[] = {NVRTC_CALLS(SYMBOL_ROW)};

#define OWNED(nvrtc, ...) ((char *)arena_own(&(nvrtc)->arena, text_format(__VA_ARGS__)))

struct label cuda_version_label(int version) {
    return label_format("%d.%d", version / 1000, version % 1000 / 10);
}

const char *toolkit_on_path(struct nvrtc *nvrtc) {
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

static bool list_archs(struct nvrtc *nvrtc) {
    if (nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->arch_count) || nvrtc->arch_count <= 0)
        return false;
    nvrtc->archs = arena_alloc(&nvrtc->arena, (size_t)nvrtc->arch_count, sizeof(int));
    return nvrtc->nvrtcGetSupportedArchs(nvrtc->archs) == 0;
}

struct search {
    int driver_version, arch, too_new;
    const char *unsuited; /* the first that loads, but has dropped the architecture */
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
    if (!list_archs(nvrtc))
        return false;
    if (search->arch && search->arch < nvrtc->archs[0]) {
        search->unsuited = search->unsuited ? search->unsuited : nvrtc->path;
        return false;
    }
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

/* Toolkits that stand side by side, the newest first. */
static bool try_versioned_toolkits(struct nvrtc *nvrtc, struct search *search, const char *root) {
    glob_t found = {0};
    bool ok = false;
    if (root && glob(OWNED(nvrtc, "%s/cuda-[0-9]*", root), GLOB_ONLYDIR, NULL, &found) == 0)
        for (size_t i = found.gl_pathc; !ok && i-- > 0;)
            ok = try_toolkit(nvrtc, search,
                             arena_own(&nvrtc->arena, realpath(found.gl_pathv[i], NULL)));
    globfree(&found);
    return ok;
}

/* Only Python knows where pip puts its packages. */
static char *packages_of_python(struct nvrtc *nvrtc) {
    static const char command[] =
        "python3 -c 'import sys; print(*sys.path, sep=chr(58), end=str())' "
        "2>/dev/null </dev/null";
    FILE *python = popen(command, "re");
    char *line = NULL;
    size_t capacity = 0;
    char *folders =
        python && getline(&line, &capacity, python) > 0 ? arena_string(&nvrtc->arena, line) : NULL;
    free(line);
    if (python)
        pclose(python);
    return folders;
}

/* The Python package names its own interpreter's folders, which python3 may not be. */
static bool try_wheels(struct nvrtc *nvrtc, struct search *search) {
    const char *named = env_value("GRIDTUNE_PACKAGES");
    char *rest = named ? arena_string(&nvrtc->arena, named) : packages_of_python(nvrtc);
    text_join(&search->tried, ", ", named ? named : "python3's packages");
    while (rest) {
        const char *folder = strsep(&rest, ":");
        if (*folder &&
            (try_folder(nvrtc, search, OWNED(nvrtc, "%s/nvidia/cu13/lib/", folder)) ||
             try_folder(nvrtc, search, OWNED(nvrtc, "%s/nvidia/cuda_nvrtc/lib/", folder))))
            return true;
    }
    return false;
}

static bool find_library(struct nvrtc *nvrtc, struct search *search) {
    const char *named = env_value("GRIDTUNE_NVRTC");
    text_add(&search->tried, named ? named : "the loader's path");
    if (named)
        return try_library(nvrtc, search, named);
    const char *const named_root =
        env_value("CUDA_PATH") ? env_value("CUDA_PATH") : env_value("CUDA_HOME");
    return try_toolkit(nvrtc, search, env_value("CUDA_PATH")) ||
           try_toolkit(nvrtc, search, env_value("CUDA_HOME")) || try_folder(nvrtc, search, "") ||
           try_toolkit(nvrtc, search, toolkit_on_path(nvrtc)) ||
           try_toolkit(nvrtc, search, "/usr/local/cuda") ||
           try_versioned_toolkits(nvrtc, search,
                                  named_root ? OWNED(nvrtc, "%s/..", named_root) : NULL) ||
           try_versioned_toolkits(nvrtc, search, "/usr/local") || try_wheels(nvrtc, search);
}

/* If none suits, the one that is taken can say which architectures it does know. */
static bool find_best_library(struct nvrtc *nvrtc, struct search *search) {
    if (find_library(nvrtc, search))
        return true;
    search->arch = 0;
    return search->unsuited && try_library(nvrtc, search, search->unsuited);
}

/* CUDA 13 has CUB and its like in a subfolder, and CUDA 12's wheels each have their own. */
static void list_folders(struct nvrtc *nvrtc) {
    const char *const others[] = {".", "cccl", "../../cuda_cccl/include", "../../cuda_nvcc/include",
                                  "../../curand/include"};
    const size_t count =
        text_ends_with(nvrtc->headers, "/cuda_runtime/include") ? LENGTH(others) : 2;
    nvrtc->folders = arena_alloc(&nvrtc->arena, count, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        char *folder = realpath(OWNED(nvrtc, "%s/%s", nvrtc->headers, others[i]), NULL);
        if (folder)
            nvrtc->folders[nvrtc->folder_count++] = arena_own(&nvrtc->arena, folder);
    }
}

/* The headers beside the library come first, since they are of its version. */
static void find_headers(struct nvrtc *nvrtc) {
    const char *real =
        arena_own(&nvrtc->arena, realpath(nvrtc->path, NULL)); /* conda links to it */
    const char *folder = arena_own(&nvrtc->arena, path_folder(real ? real : nvrtc->path));
    const char *const roots[] = {
        OWNED(nvrtc, "%s/..", folder),
        text_ends_with(folder, "/cuda_nvrtc/lib") ? OWNED(nvrtc, "%s/../../cuda_runtime", folder)
                                                  : NULL,
        env_value("CUDA_PATH"), env_value("CUDA_HOME"), OWNED(nvrtc, "%s/../..", folder)};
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
    if (nvrtc->headers)
        list_folders(nvrtc);
}

bool nvrtc_open(struct nvrtc *nvrtc, int driver_version, int arch, gt_error *err) {
    *nvrtc = (struct nvrtc){0};
    struct search search = {.driver_version = driver_version, .arch = arch};
    const bool ok = find_best_library(nvrtc, &search);
    if (ok)
        find_headers(nvrtc);
    else if (search.too_new)
        error_set(err, ERROR_NO_GPU,
                  "NVRTC %s is newer than the driver, which supports CUDA %s; update the driver, "
                  "or point CUDA_PATH at an older toolkit, or pip install nvidia-cuda-nvrtc-cu12",
                  cuda_version_label(search.too_new).text, cuda_version_label(driver_version).text);
    else
        error_set(err, ERROR_NO_GPU,
                  "cannot load NVRTC (looked in %s); install the CUDA toolkit 12 or 13, or set "
                  "CUDA_PATH to it, or pip install nvidia-cuda-nvrtc (for CUDA 12, "
                  "nvidia-cuda-nvrtc-cu12)",
                  search.tried.data);
    text_free(&search.tried);
    if (!ok)
        nvrtc_close(nvrtc);
    return ok;
}

void nvrtc_close(struct nvrtc *nvrtc) {
    arena_free(&nvrtc->arena);
}

bool target_parse(const char *text, struct target *target) {
    const char *digits = text + (text_starts_with(text, "compute") ? 7
                                 : !strncasecmp(text, "sm", 2)     ? 2
                                                                   : 0);
    digits += *digits == '_';
    const char *end = digits + strspn(digits, "0123456789.");
    const double number = strtod(label_format("%.*s", (int)(end - digits), digits).text, NULL);
    const double arch = strchr(digits, '.') ? round(10 * number) : number; /* 9.0 is sm_90 */
    if (arch < 10 || arch >= 1000 || (*end && !text_equal(end, "a") && !text_equal(end, "f")))
        return false;
    *target = (struct target){.arch = (int)arch, .suffix = *end};
    return true;
}

struct label target_label(struct target target) {
    return label_format("sm_%d%.1s", target.arch, &target.suffix);
}

static bool check_suffix(const struct nvrtc *nvrtc, struct target target, gt_error *err) {
    if (target.suffix == 'a' && target.arch < 90)
        return gt_fail(err, "there is no %s; the suffix a starts at sm_90a",
                       target_label(target).text);
    if (target.suffix == 'f' && target.arch < 100)
        return gt_fail(err, "there is no %s; the suffix f starts at sm_100f",
                       target_label(target).text);
    return target.suffix != 'f' || nvrtc->version >= 12090 ||
           gt_fail(err, "%s needs NVRTC 12.9 or later, not %s", target_label(target).text,
                   cuda_version_label(nvrtc->version).text);
}

bool nvrtc_target(const struct nvrtc *nvrtc, struct target wanted, bool or_ptx,
                  struct target *target, gt_error *err) {
    const int arch = wanted.arch;
    struct text known = {0};
    *target = (struct target){0};
    for (int i = 0; i < nvrtc->arch_count; i++) {
        text_join(&known, ", ", label_format("sm_%d", nvrtc->archs[i]).text);
        if (nvrtc->archs[i] <= arch)
            *target = (struct target){nvrtc->archs[i], nvrtc->archs[i] != arch, wanted.suffix};
    }
    const bool ok = target->arch && ((or_ptx && !wanted.suffix) || !target->ptx);
    if (!ok)
        error_set(err, or_ptx ? ERROR_NO_GPU : ERROR_BAD_INPUT,
                  "NVRTC %s cannot compile for %s; it knows %s",
                  cuda_version_label(nvrtc->version).text, target_label(wanted).text, known.data);
    text_free(&known);
    return ok && check_suffix(nvrtc, wanted, err);
}
