#include "measure/scratch.h"

#include "dispatch/bindings.h"
#include "measure/problem_launch.h"

_Static_assert((int)SCRATCH_MARGIN == (int)GUARD_BYTES, "the margins hold the guard bands");

/* As an array of no elements, since the support kernels know only the arguments' types. */
static struct support_buffer guards_of(const struct gpu *gpu, const struct problem *problem,
                                       const struct plan *plan, int which) {
    int64_t grid[3];
    const struct extents extents = extents_of(&gpu->job->contract, problem->size);
    step_grid(&gpu->job->contract, plan->steps, &extents, 0, grid);
    return (struct support_buffer){.memory = gpu->problem->workspace +
                                             (gpu_address)scratch_offset(&plan->bindings, which),
                                   .memory_bytes = scratch_used(&plan->bindings, which, grid)};
}

/* Any one of them leaves some minimum or maximum as it is: NaN, zero, and far above and below. */
static const unsigned char poisons[] = {0xff, 0, 0x7f, 0xfe};

int scratch_poison_count(const struct plan *plan) {
    for (int i = 0; i < MAX_SCRATCH; i++)
        if (plan->bindings.scratch[i] && !(plan->bindings.zeroed >> i & 1))
            return LENGTH(poisons);
    return 1;
}

bool scratch_poison(struct gpu *gpu, const struct problem *problem, const struct plan *plan,
                    int poison, gt_error *err) {
    bool ok = problem_reserve_scratch(gpu, problem, plan, err);
    for (int i = 0; ok && i < MAX_SCRATCH && plan->bindings.scratch[i]; i++) {
        const struct support_buffer guards = guards_of(gpu, problem, plan, i);
        ok = GPU(gpu, err, cuMemsetD8Async, guards.memory, poisons[poison],
                 (size_t)guards.memory_bytes, gpu->stream) &&
             problem_support(gpu, SUPPORT_RESTORE, guards, 0, err);
    }
    return ok;
}

/* A plan numbers its buffers in the order in which the steps take them. */
static const char *name_of(const struct job *job, const struct plan *plan, int which) {
    const int64_t *taken = plan->bindings.taken;
    for (const struct own_step *step = job->steps; step->kernel; step++)
        for (size_t i = 0; i < step->parameter_count; i++)
            if (*taken++ == FROM_SCRATCH * MAX_ARGUMENTS + which)
                return step->parameters[i].name;
    return "";
}

bool scratch_judge(struct gpu *gpu, const struct problem *problem, const struct plan *plan,
                   struct trial *trial, gt_error *err) {
    struct support_report report;
    for (int i = 0; i < MAX_SCRATCH && plan->bindings.scratch[i]; i++) {
        const struct support_buffer guards = guards_of(gpu, problem, plan, i);
        if (!GPU(gpu, err, cuMemsetD8Async, gpu->reports, 0, sizeof report, gpu->stream) ||
            !problem_support(gpu, SUPPORT_COMPARE, guards, gpu->reports, err) ||
            !gpu_download(gpu, &report, gpu->reports, sizeof report, err))
            return false;
        if (report.stray_before || report.stray_after)
            return gpu_reject(gpu, trial, TRIAL_WRONG,
                              "it writes %s of the scratch buffer %s, which has %lld bytes",
                              report.stray_after ? "past the end" : "before the start",
                              name_of(gpu->job, plan, i), (long long)guards.memory_bytes);
    }
    return true;
}
