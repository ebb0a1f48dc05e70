#include "measure/tenants.h"

#include <signal.h>
#include <stdlib.h>

#include "measure/problem.h"
#include "measure/timing.h"
#include "measure/verify.h"

struct tenant {
    struct tenant *next;
    pid_t tuner;
    struct job_source source;
    struct job job;
    struct gpu gpu; /* while another has the turn */
};

static void end_turn(struct tenants *tenants, struct gpu *gpu) {
    timing_reset(gpu);
    verify_forget_problems(gpu);
    problem_free(gpu, gpu->problem);
    gpu->problem = NULL;
    gpu_stop(gpu);
    if (tenants->current)
        tenants->current->gpu = *gpu;
    tenants->current = NULL;
    *gpu = (struct gpu){.mode = gpu->mode, .driver = gpu->driver, .card = gpu->card};
}

static bool serves(const struct tenant *tenant, pid_t tuner, const struct job_source *source) {
    return tenant->tuner == tuner && tenant->source.origin == source->origin &&
           tenant->source.combination == source->combination;
}

/* On the way it evicts those whose tuner has ended, or has gone on to another job. */
static struct tenant *find(struct tenants *tenants, pid_t tuner, const struct job_source *source) {
    struct tenant *found = NULL;
    for (struct tenant **at = &tenants->first, *tenant; (tenant = *at);) {
        if (serves(tenant, tuner, source))
            found = tenant;
        if (tenant == found || (tenant->tuner != tuner && kill(tenant->tuner, 0) == 0)) {
            at = &tenant->next;
            continue;
        }
        *at = tenant->next;
        gpu_unload(&tenant->gpu);
        tenant->source.close(&tenant->job);
        free(tenant);
    }
    return found;
}

bool tenants_admit(struct tenants *tenants, struct gpu *gpu, pid_t tuner,
                   const struct job_source *source, struct digest texts, gt_error *err) {
    if (tenants->current && serves(tenants->current, tuner, source))
        return true;
    end_turn(tenants, gpu);
    struct tenant *tenant = find(tenants, tuner, source);
    if (!tenant) {
        tenant = mem_alloc(1, sizeof *tenant);
        *tenant = (struct tenant){tenants->first, tuner, *source, .gpu = *gpu};
        tenant->gpu.job = &tenant->job;
        tenants->first = tenant;
        if (!source->load(source, &tenant->job, err) ||
            !codegen_check(&tenant->job, gpu->mode.chained, err))
            return false;
    }
    tenants->current = tenant;
    *gpu = tenant->gpu;
    return (text_equal(tenant->job.texts.hex, texts.hex) ||
            gt_fail(err, "%s has changed", tenant->job.path)) &&
           gpu_start(gpu, err);
}
