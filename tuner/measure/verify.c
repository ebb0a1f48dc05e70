#include "measure/verify.h"

#include "dispatch/domain.h"
#include "generate/arrange.h"
#include "measure/boundary.h"
#include "measure/custom.h"
#include "measure/problem_launch.h"
#include "measure/reference.h"
#include "measure/scratch.h"
#include "measure/verdict.h"

enum { MAX_KEPT_PROBLEMS = 96 };

static bool launch_timed(struct gpu *gpu, struct problem *problem, struct kernel *kernel,
                         const struct plan *plan, gt_error *err) {
    const bool timed = problem == gpu->problem;
    problem->inputs_intact = false;
    return (!timed || gpu_record(gpu, 0, err)) &&
           problem_launch(gpu, problem, 0, kernel, plan, err) &&
           (!timed || gpu_record(gpu, 1, err));
}

static bool compare(struct gpu *gpu, struct problem *problem, struct kernel *kernel,
                    const struct plan *plan, int poison, struct support_report *reports,
                    gt_error *err) {
    const bool probes = gpu->job->has_verify && problem == gpu->problem;
    return problem_restore(gpu, problem, err) && (!probes || custom_probe(gpu, err)) &&
           problem_bind(gpu, problem, kernel, err) &&
           scratch_poison(gpu, problem, plan, poison, err) &&
           launch_timed(gpu, problem, kernel, plan, err) &&
           problem_inspect(gpu, problem, SUPPORT_COMPARE, reports, err);
}

/* Clears from the reports the differences that rounding explains, if it explains them all. */
static bool excuse_steps(struct gpu *gpu, struct problem *problem, struct kernel *kernel,
                         const struct plan *plan, int poison, struct support_report *reports,
                         gt_error *err) {
    const struct job *job = gpu->job;
    struct support_report nudged[MAX_ARGUMENTS], plain[MAX_ARGUMENTS];
    if (!boundary_may_explain(job, problem, reports))
        return true;
    bool unexplained = true;
    for (int nudge = 1; unexplained && nudge <= NUDGES; nudge++) {
        if (!boundary_nudge(job, problem, nudge, err) ||
            !compare(gpu, problem, kernel, plan, poison, nudged, err))
            return false;
        unexplained = boundary_leaves_some(job, problem, nudged);
    }
    /* This leaves the arrays as the verdict expects them. */
    if (!boundary_nudge(job, problem, 0, err) ||
        !compare(gpu, problem, kernel, plan, poison, plain, err))
        return false;
    for (size_t i = 0; !unexplained && i < job->argument_count; i++)
        reports[i].wrong = 0;
    return true;
}

static bool check(struct gpu *gpu, struct problem *problem, struct kernel *kernel,
                  const struct plan *plan, int poison, struct trial *trial, gt_error *err) {
    struct support_report reports[MAX_ARGUMENTS];
    bool again = false;
    if (!compare(gpu, problem, kernel, plan, poison, reports, err) ||
        (job_needs_reference_kernel(gpu->job) &&
         !reference_settle_ties(gpu, problem, reports, &again, err)) ||
        (again && !compare(gpu, problem, kernel, plan, poison, reports, err)) ||
        !excuse_steps(gpu, problem, kernel, plan, poison, reports, err) ||
        !verdict_judge(gpu, problem, plan, reports, trial, err) ||
        !scratch_judge(gpu, problem, plan, trial, err))
        return false;
    problem->inputs_intact = trial->outcome == TRIAL_OK; /* the comparison covers them */
    return true;
}

void verify_forget_problems(struct gpu *gpu) {
    for (; gpu->edge_count; gpu->edge_count--)
        problem_free(gpu, gpu->edges[gpu->edge_count - 1]);
}

static bool same_arrays(const struct edge_case *a, const struct edge_case *b) {
    return size_equal(a->size, b->size) && a->shift == b->shift && a->spacing == b->spacing &&
           a->joined == b->joined && a->innermost == b->innermost && a->skew == b->skew;
}

/* Variants share tiles, so the same few problems serve them all. */
static bool find_problem(struct gpu *gpu, const struct edge_case *wanted, struct problem **problem,
                         gt_error *err) {
    size_t kept_bytes = 0;
    for (size_t i = 0; i < gpu->edge_count; i++) {
        *problem = gpu->edges[i];
        kept_bytes += (*problem)->total_bytes;
        if (same_arrays(&(*problem)->made_for, wanted))
            return true;
    }
    if (gpu->edge_count == MAX_KEPT_PROBLEMS || kept_bytes > (size_t)128 << 20)
        verify_forget_problems(gpu);
    if (problem_plan(gpu, wanted, false, problem, err) && problem_create(gpu, *problem, err) &&
        reference_solve(gpu, *problem, err)) {
        *PUSH(gpu->edges, gpu->edge_count) = *problem;
        return true;
    }
    problem_free(gpu, *problem);
    return gt_fail_as(err, err->kind,
                      "%s (while checking at size %s, since the kernel may run at any size)",
                      err->message, size_label(wanted->size).text);
}

/* A case outside the variant's domain is a call that it never gets. */
static bool check_case(struct gpu *gpu, struct kernel *kernel, const struct edge_case *wanted,
                       struct trial *trial, gt_error *err) {
    struct arrangement arrangement;
    struct plan capped = kernel->plan;
    struct problem *problem = NULL;
    if (!arrange(gpu->job, wanted, &arrangement, err))
        return false;
    if (!domain_holds(&gpu->job->contract, &capped.domain, &arrangement.call))
        return true;
    for (struct step *step = capped.steps; step < capped.steps + capped.step_count; step++)
        if (wanted->max_blocks && step->max_blocks) {
            step->max_blocks = wanted->max_blocks;
            step->waves = 0;
        }
    if (find_problem(gpu, wanted, &problem, err))
        return problem->strays || check(gpu, problem, kernel, &capped, 0, trial, err);
    if (size_elements(wanted->size) || err->kind != ERROR_BAD_INPUT)
        return false;
    error_clear(err); /* a script's functions need not cope with an extent of 0 */
    return true;
}

static bool check_edge_cases(struct gpu *gpu, struct kernel *kernel, int width, struct trial *trial,
                             gt_error *err) {
    const struct job *job = gpu->job;
    const struct plan *plan = &kernel->plan;
    const int rank = job->contract.rank ? (int)job->contract.rank : size_rank(gpu->problem->size);
    const bool proven = kernel->proven_rank == rank && !memcmp(&kernel->proven, plan, sizeof *plan);
    if (!job->contract.multiple[0] || plan->domain.tied || proven)
        return true;
    struct edge_case cases[MAX_EDGE_CASES];
    const size_t count = job->generator->edge_cases(job, gpu->problem->size, plan, width, cases);
    for (size_t i = 0; i < count && trial->outcome == TRIAL_OK; i++)
        if (!check_case(gpu, kernel, &cases[i], trial, err))
            return false;
    kernel->proven = *plan;
    kernel->proven_rank = trial->outcome == TRIAL_OK ? rank : 0;
    return true;
}

static bool check_tuned(struct gpu *gpu, struct kernel *kernel, struct trial *trial,
                        gt_error *err) {
    int poison = 0;
    for (; trial->outcome == TRIAL_OK && poison < scratch_poison_count(&kernel->plan); poison++)
        if (!check(gpu, gpu->problem, kernel, &kernel->plan, poison, trial, err))
            return false;
    return trial->outcome == TRIAL_OK || poison == 1 ||
           gpu_reject(gpu, trial, TRIAL_WRONG,
                      "it passed once, but not with other contents in its scratch buffers; write "
                      "each before reading it, or give it zeroed = true");
}

bool verify_kernel(struct gpu *gpu, struct kernel *kernel, int width, struct trial *trial,
                   gt_error *err) {
    if (!gpu_fit(gpu, kernel, gpu->problem->size, trial, err))
        return false;
    if (trial->outcome != TRIAL_OK)
        return true;
    return check_tuned(gpu, kernel, trial, err) &&
           gpu_elapsed_us(gpu, 0, &kernel->single_us, err) &&
           (trial->outcome != TRIAL_OK || check_edge_cases(gpu, kernel, width, trial, err));
}
