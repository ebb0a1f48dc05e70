/* It takes two steps. The first gives PTX, in which a pointer to each kernel shows its mangled
 * name. The second assembles those kernels alone, and not the others that the file has. */
#include "compile/offline.h"

#include <stdlib.h>
#include <string.h>

#include "base/expand.h"
#include "base/file.h"
#include "compile/target.h"
#include "cuda/nvcc.h"
#include "generate/source/includes.h"
#include "generate/source/macros.h"

enum { MAX_IMAGE_BYTES = 1 << 30 };

struct build {
    const struct nvcc *nvcc;
    struct target target;
    const struct codegen *codegen;
    struct workshop workshop;
    struct compiled *out;
    gt_error err;
};

static const char *path_of(struct build *build, const char *name) {
    return arena_own(&build->out->arena, path_join(build->workshop.folder.data, name));
}

/* Takes over `contents`. */
static bool put(struct build *build, const char *name, struct text *contents) {
    const bool ok =
        file_write(path_of(build, name), text_view(contents), contents->length, &build->err);
    text_free(contents);
    return ok;
}

static bool get(struct build *build, const char *name) {
    text_free(&build->out->image);
    return file_read(path_of(build, name), MAX_IMAGE_BYTES, &build->out->image, &build->err);
}

static bool put_source(struct build *build, const char *source, const struct program *program) {
    struct scope scope = {0};
    struct text macros = {0}, whole = {0};
    for (const char **flag = build->codegen->job->flags; flag && *flag; flag++)
        if (macros_is_flag(*flag))
            macros_add_flag(*flag, &macros);
    set_taken(&scope, "macros", &macros);
    scope_set(&scope, "source", "%s", source);
    for (size_t i = 0; i < program->kernel_count; i++) {
        struct scope *kernel = scope_append(&scope, "kernels");
        scope_set(kernel, "number", "%zu", i);
        scope_set(kernel, "kernel", "%s", program->kernels[i].name);
    }
    expand("nvcc.cu", &scope, &whole);
    scope_free(&scope);
    return put(build, "variant.cu", &whole);
}

/* The host's preprocessor reads the folders from a file, where a backslash keeps anything text. */
static bool put_folders(struct build *build) {
    const struct headers *headers = &build->codegen->headers;
    struct text options = {0};
    for (size_t i = 0; i < headers->folder_count; i++) {
        text_add(&options, i < headers->quoted_only ? "-iquote " : "-I");
        for (const char *c = headers_anchored(headers, headers->folders[i], &build->out->arena); *c;
             c++)
            text_addf(&options, "%s%c", text_is_word_char(*c) || *c == '/' ? "" : "\\", *c);
        text_add(&options, "\n");
    }
    return put(build, "folders", &options);
}

/* `step` is NULL-terminated. The flags are those that lua/prelude/nvcc.lua lets pass. With no
 * target, nvcc only lists what it reads. */
static bool run(struct build *build, const char *const *step) {
    const char **words = NULL;
    size_t count = 0;
    const struct label arch = label_format("-arch=%s", target_label(build->target).text);
    struct target named;
    bool has_standard = false;
    *PUSH(words, count) = build->nvcc->path;
    *PUSH(words, count) = build->target.arch ? arch.text : "-M";
    for (const char **flag = build->codegen->job->flags; flag && *flag; flag++) {
        has_standard |= text_starts_with(*flag, "--std=");
        if (!target_of_flag(*flag, &named) && !includes_forced_by(*flag) && !macros_is_flag(*flag))
            *PUSH(words, count) = *flag;
    }
    if (!has_standard)
        *PUSH(words, count) = "--std=c++17";
    for (; *step; step++)
        *PUSH(words, count) = *step;
    *PUSH(words, count) = NULL;
    const bool ok = nvcc_run(words, &build->workshop, &build->out->log);
    free(words);
    return ok;
}

/* Reads ".global .align 8 .u64 gt_kernel_0 = NAME;", and takes that line out of the PTX. */
static bool take_name(struct build *build, size_t number, const char *kernel) {
    struct text *ptx = &build->out->image;
    const struct label mark = label_format(".u64 gt_kernel_%zu = ", number);
    char *found = strstr(text_view(ptx), mark.text);
    char *start = found ? memrchr(ptx->data, '\n', (size_t)(found - ptx->data)) : NULL;
    const char *name = start ? found + strlen(mark.text) : "", *end = strchrnul(name, '\n');
    const size_t length = (size_t)(strchrnul(name, ';') - name);
    bool plain = length > 0;
    for (size_t i = 0; i < length; i++)
        plain &= text_is_word_char(name[i]);
    if (!start || !plain)
        return gt_fail(&build->err, "nvcc gave no kernel with a plain name for %s", kernel);
    build->out->names[number] = arena_own(&build->out->arena, mem_copy(name, length));
    memmove(start, end, strlen(end) + 1);
    ptx->length -= (size_t)(end - start);
    return true;
}

/* Also for a target of PTX, since nothing else checks that it assembles. */
static bool assemble(struct build *build, const struct program *program) {
    struct compiled *out = build->out;
    struct text entries = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < program->kernel_count; i++)
        if ((ok = take_name(build, i, program->kernels[i].name)) &&
            !text_has_word(text_view(&entries), out->names[i]))
            text_addf(&entries, "%s-e=%s", entries.length ? "," : "", out->names[i]);
    ok = ok &&
         file_write(path_of(build, "variant.ptx"), out->image.data, out->image.length,
                    &build->err) &&
         run(build, (const char *[]){"-Xptxas", entries.data, "-cubin", "variant.ptx", NULL});
    text_free(&entries);
    if (ok && build->target.ptx)
        out->image.length++; /* the driver reads up to the NUL */
    return ok && (build->target.ptx || get(build, "variant.cubin"));
}

bool offline_compile(const struct nvcc *nvcc, struct target target, const struct codegen *codegen,
                     const char *source, const struct program *program, struct compiled *out) {
    struct build build = {nvcc, target, codegen, .out = out};
    const bool ok =
        workshop_open(&build.workshop, &build.err) && put_source(&build, source, program) &&
        put_folders(&build) &&
        run(&build, (const char *[]){"-Xcompiler", "@folders", "-ptx", "variant.cu", NULL}) &&
        get(&build, "variant.ptx") && assemble(&build, program);
    if (build.err.kind)
        text_addf(&out->log, "error: %s\n", build.err.message);
    else if (!ok && !out->log.length)
        text_add(&out->log, "error: nvcc failed and gave no log");
    error_clear(&build.err);
    workshop_close(&build.workshop);
    return ok;
}

char *offline_survey(const struct nvcc *nvcc, const struct codegen *codegen) {
    static const char *const step[] = {"-Xcompiler", "@folders,-v", "variant.cu", NULL};
    struct compiled out = {0};
    struct build build = {nvcc, .codegen = codegen, .out = &out};
    struct program program = {0}, none = {0};
    struct config first;
    space_config(&codegen->job->space, 0, &first);
    codegen_variants(codegen, &first, 1, &program);
    char *source = module_source(codegen, &program);
    /* What the flags and variables bring in counts even if that config does not preprocess. */
    if (workshop_open(&build.workshop, &build.err) && put_folders(&build) &&
        put_source(&build, source, &none) && !run(&build, step) && put_source(&build, "", &none))
        run(&build, step);
    error_clear(&build.err);
    workshop_close(&build.workshop);
    free(source);
    program_free(&program);
    arena_free(&out.arena);
    return text_take(&out.log);
}
