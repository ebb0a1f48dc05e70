/* A run's compiling. NVRTC is loaded only when there is something new, so a rerun is quick. */
#include <stdlib.h>

#include "run/session.h"

static bool open_nvrtc(struct session *session, gt_error *err) {
    const struct bench *bench = session->bench;
    if (!nvrtc_open(&session->nvrtc, bench->driver_version, err) ||
        !nvrtc_target(&session->nvrtc, bench->device.arch, true, &session->target, err))
        return false;
    session->facts.nvrtc =
        arena_string(&session->arena, cuda_version_label(session->nvrtc.version).text);
    if (session->target.ptx)
        session_notice(
            session,
            "NVRTC %s does not know sm_%d, so the driver compiles PTX for sm_%d; a newer "
            "toolkit may give faster code",
            session->facts.nvrtc, bench->device.arch, session->target.arch);
    return true;
}

static bool start(struct session *session, gt_error *err) {
    const struct bench *bench = session->bench;
    const enum reference_kind reference = session->job->reference;
    session->toolchain_tried = true;
    if (session->job->kind == KIND_IMPORTED || (!bench->live && !bench->device.arch))
        return true;
    bench->calls->wake(session->bench);
    if (!open_nvrtc(session, err)) {
        if (bench->live)
            return false;
        session_notice(session, "replaying without code: %s", err->message);
        error_clear(err);
        return true;
    }
    session->compiler =
        compiler_open(&session->codegen, &session->nvrtc, session->target, session->options->jobs);
    if (bench->live)
        session->support = compiler_support(session->compiler);
    if (bench->live && (reference == REFERENCE_NAIVE || reference == REFERENCE_KERNEL))
        session->reference = compiler_reference(session->compiler);
    return true;
}

bool toolchain_request(struct session *session, struct variant *variant, gt_error *err) {
    if (!session->toolchain_tried && !start(session, err))
        return false;
    if (session->compiler && !variant->code)
        variant->code = compiler_variant(session->compiler, variant->point);
    return true;
}

bool toolchain_wait(struct session *session, const struct code *code, gt_error *err) {
    return !code || (compiler_advance(session->compiler, 0, err) &&
                     compiler_wait(session->compiler, code, err));
}

bool toolchain_ready(struct session *session, gt_error *err) {
    if ((!session->toolchain_tried && !start(session, err)) ||
        (session->reference && !session->reference_point &&
         !compiler_wait_reference(session->compiler, &session->reference, &session->reference_point,
                                  err)) ||
        !toolchain_wait(session, session->support, err))
        return false;
    if (session->support && session->support->state == CODE_FAILED)
        return gt_fail_as(err, ERROR_NO_GPU, "NVRTC cannot compile gridtune's own kernels:\n%s",
                          session->support->diagnosis);
    if (!session->reference || session->reference->state == CODE_READY)
        return true;
    return gt_fail_as(err, ERROR_NO_RESULT, "the reference kernel does not compile:\n%s",
                      session->reference->diagnosis);
}

/* The user's code may do something else on another architecture, which nobody has checked. */
static bool depends_on_arch(const struct session *session) {
    const struct job *job = session->job;
    const char *const texts[] = {session->codegen.expanded, job->body.text, job->helpers.text};
    for (size_t i = 0; i < LENGTH(texts); i++)
        if (texts[i] && strstr(texts[i], "__CUDA_ARCH"))
            return true;
    return false;
}

static bool store_ptx(struct session *session, struct variant **variants, const struct code **codes,
                      size_t *count, int arch, gt_error *err) {
    size_t left = 0;
    journal_begin_write(session);
    for (size_t i = 0; i < *count; i++)
        if (codes[i]->state == CODE_READY)
            db_put_code(
                session->db, session->series->id, variants[i]->id, "ptx",
                &(struct stored_code){.arch = arch,
                                      .entry = codes[i]->entry,
                                      .blob_id = journal_module(session, codes[i]->module)});
        else
            variants[left++] = variants[i];
    *count = left;
    index_free(&session->blob_by_module); /* these modules are about to be freed */
    return db_end(session->db, err);
}

/* Leaves those that do not compile for `arch` in `variants`. */
static bool port_to(struct session *session, int arch, struct variant **variants, size_t *count,
                    gt_error *err) {
    struct compiler *compiler = compiler_open(&session->codegen, &session->nvrtc,
                                              (struct target){arch, true}, session->options->jobs);
    const struct code **codes = mem_alloc(*count, sizeof(struct code *));
    for (size_t i = 0; i < *count; i++)
        codes[i] = compiler_variant(compiler, variants[i]->point);
    bool ok = true;
    for (size_t i = 0; ok && i < *count; i++) {
        session_progress(session, "keeping PTX", i, *count);
        ok = compiler_wait(compiler, codes[i], err);
    }
    ok = ok && store_ptx(session, variants, codes, count, arch, err);
    free(codes);
    compiler_close(compiler);
    return ok;
}

static bool find_unported(struct session *session, struct variant ***variants, size_t *count,
                          gt_error *err) {
    int64_t *ids = NULL;
    db_begin_read(session->db);
    const size_t id_count = db_unported(session->db, session->series->id, &ids);
    for (size_t i = 0; i < id_count; i++) {
        struct variant *variant = session_stored_variant(session, ids[i]);
        if (variant && variant->has_code)
            *PUSH(*variants, *count) = variant;
    }
    free(ids);
    return db_end(session->db, err);
}

bool toolchain_port(struct session *session, gt_error *err) {
    /* The architectures at which new instructions arrive. */
    const int steps[] = {75, 80, 89, 90, 100};
    struct variant **variants = NULL;
    size_t count = 0;
    bool ok = find_unported(session, &variants, &count, err);
    if (ok && count && !session->toolchain_tried && !open_nvrtc(session, err)) {
        error_clear(err); /* the next run with a toolkit does it */
        count = 0;
    }
    const int own = session->target.arch;
    for (size_t i = 0; ok && count && own && i < LENGTH(steps) && steps[i] < own; i++)
        if (steps[i] >= session->nvrtc.archs[0] && !depends_on_arch(session))
            ok = port_to(session, steps[i], variants, &count, err);
    ok = ok && (!count || !own || port_to(session, own, variants, &count, err));
    free(variants);
    return ok;
}
