#include "compile/build.h"

#include <stdlib.h>
#include <string.h>

#include "base/expand.h"
#include "compile/diagnose.h"
#include "compile/offline.h"
#include "compile/stand_ins.h"
#include "compile/target.h"
#include "generate/source/includes.h"

struct options {
    const char **items;
    size_t count;
    struct arena arena;
};

#define ADD_OPTION(options, ...)                                                                   \
    (*PUSH((options)->items, (options)->count) =                                                   \
         arena_own(&(options)->arena, text_format(__VA_ARGS__)))

static bool has_flag(const struct job *job, const char *short_name, const char *long_name) {
    for (const char **flag = job ? job->flags : NULL; flag && *flag; flag++)
        if (text_starts_with(*flag, short_name) || text_starts_with(*flag, long_name))
            return true;
    return false;
}

static void add_job_options(const struct codegen *codegen, struct options *options) {
    struct target named;
    for (size_t i = 0; i < codegen->headers.folder_count; i++)
        ADD_OPTION(options, "-I%s", codegen->headers.folders[i]);
    for (const char **flag = codegen->job->flags; flag && *flag; flag++) {
        if (target_of_flag(*flag, &named) || includes_forced_by(*flag))
            continue;
        /* NVRTC takes only a few options apart from their values. */
        const bool apart = flag[1] && *flag[1] != '-' && !strchr(*flag, '=');
        ADD_OPTION(options, "%s%s%s", *flag, apart ? "=" : "", apart ? flag[1] : "");
        flag += apart;
    }
}

static void choose_options(const struct nvrtc *nvrtc, struct target target,
                           const struct codegen *codegen, const char *source,
                           struct options *options) {
    const struct job *job = codegen ? codegen->job : NULL;
    /* Always a real architecture: for a virtual one nothing checks that the PTX assembles. */
    ADD_OPTION(options, "-arch=%s", target_label(target).text);
    if (!has_flag(job, "-std", "--std"))
        ADD_OPTION(options, "-std=c++17");
    ADD_OPTION(options, "--pre-include=gridtune_standard.h");
    if (nvrtc->version >= 12090) /* or NVRTC starts the driver in every compiler process */
        ADD_OPTION(options, "--no-cache");
    if (nvrtc->version >= 12040 && (!job || !job->generator->wraps_kernel))
        ADD_OPTION(options, "--minimal");
    if (nvrtc->version < 12060 && strstr(source, "<cub/")) /* its CUB has unmarked functions */
        ADD_OPTION(options, "--device-as-default-execution-space");
    if (job)
        add_job_options(codegen, options);
}

/* After the user's folders. The stand-ins are first, since the toolkit may be in /usr/include. */
static void add_system_folders(const struct nvrtc *nvrtc, const char *stand_in_folder,
                               struct options *options) {
    if (stand_in_folder)
        ADD_OPTION(options, "-I%s", stand_in_folder);
    for (size_t i = 0; i < nvrtc->folder_count; i++)
        ADD_OPTION(options, "-I%s", nvrtc->folders[i]);
}

static int create_program(const struct nvrtc *nvrtc, const char *source, bool has_folder,
                          void **handle) {
    const char *names[MAX_STAND_INS] = {"gridtune_standard.h"};
    const char *texts[MAX_STAND_INS] = {template_text("standard.h")};
    int count = 1;
    for (const struct stand_in *stand_in = stand_ins; stand_in->header; stand_in++) {
        if (has_folder && !stand_in->overrides)
            continue;
        names[count] = stand_in->header;
        texts[count++] = template_text(stand_in->file);
    }
    return nvrtc->nvrtcCreateProgram(handle, source, "generated code", count, texts, names);
}

static bool fetch(void *handle, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                  struct text *out) {
    size_t bytes = 0;
    if (get_size(handle, &bytes) || bytes == 0)
        return false;
    *out = (struct text){mem_alloc(bytes + 1, 1), bytes, bytes + 1};
    return get(handle, out->data) == 0;
}

static bool compile_at_run_time(const struct nvrtc *nvrtc, struct target target,
                                const struct codegen *codegen, const char *source,
                                const struct program *program, struct compiled *out) {
    struct options options = {0};
    const char *folder =
        strstr(source, "include") ? arena_own(&options.arena, stand_ins_folder()) : NULL;
    choose_options(nvrtc, target, codegen, source, &options);
    add_system_folders(nvrtc, folder, &options);
    void *handle = NULL;
    int status = create_program(nvrtc, source, folder != NULL, &handle);
    for (size_t i = 0; !status && i < program->kernel_count; i++)
        status = nvrtc->nvrtcAddNameExpression(handle, program->kernels[i].name);
    status =
        status ? status : nvrtc->nvrtcCompileProgram(handle, (int)options.count, options.items);
    bool ok =
        !status &&
        (target.ptx ? fetch(handle, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, &out->image)
                    : fetch(handle, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, &out->image));
    for (size_t i = 0; ok && i < program->kernel_count; i++) {
        const char *name = NULL;
        ok = nvrtc->nvrtcGetLoweredName(handle, program->kernels[i].name, &name) == 0;
        out->names[i] = arena_string(&out->arena, name);
    }
    fetch(handle, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog, &out->log);
    out->log.length = strlen(text_view(&out->log));
    if (!ok && !out->log.length)
        text_addf(&out->log, "error: NVRTC gave no code and no log (status %d)", status);
    nvrtc->nvrtcDestroyProgram(&handle);
    free(options.items);
    arena_free(&options.arena);
    return ok;
}

static void compiled_free(struct compiled *compiled) {
    text_free(&compiled->image);
    text_free(&compiled->log);
    arena_free(&compiled->arena);
}

/* NVRTC does not say which #include led to an error in the toolkit. So they are compiled again on
 * their own, with a mark before each. */
static void blame_include(const struct nvrtc *nvrtc, struct target target,
                          const struct codegen *codegen, struct text *log) {
    char *probe = diagnose_probe(log->data, nvrtc, codegen);
    struct compiled probed = {0};
    if (probe && !compile_at_run_time(nvrtc, target, codegen, probe, &(struct program){0}, &probed))
        diagnose_probed(probed.log.data, codegen, log);
    compiled_free(&probed);
    free(probe);
}

bool build_module(const struct nvrtc *nvrtc, struct target target, const struct codegen *codegen,
                  const struct program *program, const struct label *keys, struct text *out) {
    struct compiled compiled = {0};
    const char *source = arena_own(&compiled.arena, module_source(codegen, program));
    compiled.names = arena_alloc(&compiled.arena, program->kernel_count, sizeof(char *));
    const bool by_nvcc = codegen && codegen->job->compiler;
    bool ok = by_nvcc ? offline_compile(&nvrtc->nvcc, target, codegen, source, program, &compiled)
                      : compile_at_run_time(nvrtc, target, codegen, source, program, &compiled);
    if (!ok && codegen && !by_nvcc)
        blame_include(nvrtc, target, codegen, &compiled.log);
    const char *log = text_view(&compiled.log);
    ok = ok && !diagnose_is_fatal(log);
    if (ok)
        module_pack(&compiled, program, keys,
                    codegen ? arena_own(&compiled.arena, diagnose_warnings(log, codegen)) : "",
                    out);
    else
        text_add(out, log);
    compiled_free(&compiled);
    return ok;
}
