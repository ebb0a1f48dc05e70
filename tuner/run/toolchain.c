#include "run/toolchain.h"

#include <stdlib.h>

#include "compile/target.h"

static void notice(const struct toolchain *toolchain, char *text) {
    toolchain->bench->listener.notice(toolchain->bench->listener.context, text);
    free(text);
}

static bool open_nvrtc(struct toolchain *toolchain, gt_error *err) {
    const struct bench *bench = toolchain->bench;
    if (*toolchain->version.text)
        return true;
    const struct target wanted = target_for_gpu(toolchain->codegen->job, bench->device.arch);
    if (!compilers_open(&toolchain->nvrtc, toolchain->codegen->job, bench->driver_version,
                        wanted.arch, err) ||
        !nvrtc_target(&toolchain->nvrtc, wanted, true, &toolchain->target, err))
        return false;
    toolchain->version = compilers_version(&toolchain->nvrtc);
    return true;
}

bool toolchain_find(struct toolchain *toolchain) {
    gt_error none = {0};
    if (!toolchain->started && toolchain->bench->device.arch)
        open_nvrtc(toolchain, &none);
    toolchain->started = toolchain->started || none.kind;
    error_clear(&none);
    return *toolchain->version.text;
}

bool toolchain_start(struct toolchain *toolchain, gt_error *err) {
    struct bench *bench = toolchain->bench;
    const struct job *job = toolchain->codegen->job;
    if (toolchain->started)
        return true;
    toolchain->started = true;
    if (!job_has_code(job) || (!bench->live && !bench->device.arch))
        return true;
    bench->calls->wake(bench);
    if (!open_nvrtc(toolchain, err)) {
        if (bench->live)
            return false;
        notice(toolchain, text_format("replaying without code: %s", err->message));
        error_clear(err);
        return true;
    }
    char *unused = target_notice(job, toolchain->target);
    if (unused)
        notice(toolchain, unused);
    if (toolchain->target.ptx)
        notice(toolchain,
               text_format(
                   "NVRTC %s does not know sm_%d, so the driver compiles PTX for sm_%d; a newer "
                   "toolkit may give faster code",
                   toolchain->version.text, bench->device.arch, toolchain->target.arch));
    toolchain->compiler =
        compiler_open(toolchain->codegen, &toolchain->nvrtc, toolchain->target, toolchain->jobs);
    compiler_set_options(toolchain->compiler, toolchain->options);
    if (bench->live)
        toolchain->support = compiler_support(toolchain->compiler);
    if (bench->live && job_needs_reference_kernel(job))
        toolchain->reference = compiler_reference(toolchain->compiler);
    return true;
}

bool toolchain_request(struct toolchain *toolchain, struct variant *variant, gt_error *err) {
    if (!toolchain_start(toolchain, err))
        return false;
    if (toolchain->compiler && (!variant->code || variant->code->state == CODE_SHELVED))
        variant->code = compiler_variant(toolchain->compiler, variant->point);
    return true;
}

bool toolchain_wait(struct toolchain *toolchain, const struct code *code, gt_error *err) {
    return !code || (compiler_advance(toolchain->compiler, 0, err) &&
                     compiler_wait(toolchain->compiler, code, err));
}

bool toolchain_ready(struct toolchain *toolchain, gt_error *err) {
    if (!toolchain_start(toolchain, err) ||
        (toolchain->reference && !toolchain->reference_point &&
         !compiler_wait_reference(toolchain->compiler, &toolchain->reference,
                                  &toolchain->reference_point, err)) ||
        !toolchain_wait(toolchain, toolchain->support, err))
        return false;
    if (toolchain->support && toolchain->support->state == CODE_FAILED)
        return gt_fail_as(err, ERROR_NO_GPU, "NVRTC cannot compile gridtune's own kernels:\n%s",
                          toolchain->support->diagnosis);
    if (!toolchain->reference || toolchain->reference->state == CODE_READY)
        return true;
    return gt_fail_as(err, ERROR_NO_RESULT, "the reference kernel does not compile:\n%s",
                      toolchain->reference->diagnosis);
}

void toolchain_stop(struct toolchain *toolchain) {
    compiler_close(toolchain->compiler);
    toolchain->compiler = NULL;
}

void toolchain_close(struct toolchain *toolchain) {
    toolchain_stop(toolchain);
    nvrtc_close(&toolchain->nvrtc);
}
