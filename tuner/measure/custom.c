#include "measure/custom.h"

#include <stdlib.h>

struct hearing {
    struct gpu *gpu;
    const struct problem *problem;
    void *copies[2][MAX_ARGUMENTS]; /* of the variant's arrays, and of the reference's */
    bool read[MAX_ARGUMENTS];
    const struct support_buffer *blank; /* an output that is shown as if nothing had written it */
    gt_error failure;
};

static const void *fetch(void *context, size_t position, bool wanted) {
    struct hearing *hearing = context;
    const struct support_buffer *buffer = &hearing->problem->buffers[position];
    if (!buffer->bytes)
        return hearing->problem->scalars[position];
    wanted = wanted && buffer->want;
    void **copy = &hearing->copies[wanted][position];
    if (!*copy) {
        const size_t bytes = (size_t)buffer->count * (size_t)buffer->bytes;
        *copy = mem_alloc(bytes, 1);
        hearing->read[position] |= buffer->want && !wanted;
        if (buffer == hearing->blank && !wanted) /* the poison is one byte, repeated */
            memset(*copy, (unsigned char)buffer->bits, bytes);
        else
            gpu_download(hearing->gpu, *copy, wanted ? buffer->want : buffer->data, bytes,
                         &hearing->failure);
    }
    return hearing->failure.kind ? NULL : *copy;
}

/* What a wrong variant gives may well make the function fail, so that is an objection too. */
static bool hear(struct hearing *hearing, struct text *objection, gt_error *err) {
    const struct job *job = hearing->gpu->job;
    struct config config;
    struct exhibit exhibit = {&config, hearing->problem->size, fetch, .context = hearing};
    space_config(&job->space, hearing->gpu->point, &config);
    for (size_t i = 0; i < job->argument_count; i++)
        exhibit.counts[i] = hearing->problem->buffers[i].count;
    gt_error raised = {0};
    if (!job->calls->verify(job, &exhibit, objection, &raised))
        text_addf(objection, "verify failed: %s", raised.message);
    error_clear(&raised);
    for (size_t i = 0; i < job->argument_count; i++) {
        free(hearing->copies[0][i]);
        free(hearing->copies[1][i]);
    }
    const bool ok = !hearing->failure.kind ||
                    gt_fail_as(err, hearing->failure.kind, "%s", hearing->failure.message);
    error_clear(&hearing->failure);
    return ok;
}

/* With no `blank`, all the outputs are as they start. */
static bool probe(struct gpu *gpu, const struct support_buffer *blank, gt_error *err) {
    struct hearing hearing = {gpu, gpu->problem, .blank = blank};
    struct text objection = {0};
    bool ok = hear(&hearing, &objection, err);
    for (size_t i = 0; ok && !objection.length && i < gpu->job->argument_count; i++)
        if (hearing.read[i] && (!blank || blank == &gpu->problem->buffers[i]))
            ok = gt_fail(err,
                         "%s: verify accepts '%s' before any kernel has written it, so it cannot "
                         "tell a wrong variant from a right one; an unwritten float is NaN, so "
                         "test that a difference is small, not that it is large",
                         gpu->job->path, gpu->job->arguments[i].name);
    text_free(&objection);
    return ok;
}

bool custom_probe(struct gpu *gpu, gt_error *err) {
    gpu->problem->probed = gpu->problem->probed || probe(gpu, NULL, err);
    return gpu->problem->probed;
}

/* Its objection to one unwritten output says nothing of another, so each goes missing from a result
 * that it accepts. */
static bool probe_each(struct gpu *gpu, const bool *read, gt_error *err) {
    struct problem *problem = gpu->problem;
    for (size_t i = 0; !problem->probed_each && i < gpu->job->argument_count; i++)
        if (read[i] && problem->buffers[i].poisoned && !probe(gpu, &problem->buffers[i], err))
            return false;
    problem->probed_each = true;
    return true;
}

bool custom_judge(struct gpu *gpu, const struct problem *problem, struct support_report *reports,
                  struct text *objection, gt_error *err) {
    struct hearing hearing = {gpu, .problem = problem};
    if (!hear(&hearing, objection, err))
        return false;
    for (size_t i = 0; i < gpu->job->argument_count; i++)
        if (hearing.read[i] || (objection->length && problem->buffers[i].want))
            reports[i].wrong = reports[i].stepped = 0;
    return objection->length || problem != gpu->problem || probe_each(gpu, hearing.read, err);
}
