#include "measure/verify.h"

#include "measure/reference.h"
#include "measure/verdict.h"

enum { MAX_CASES = 12, MAX_KEPT_PROBLEMS = 96, MAX_AWKWARD_ELEMENTS = 1 << 26 };

static bool launch_timed(struct gpu *gpu, struct problem *problem, struct kernel *kernel,
                         const struct plan *plan, gt_error *err) {
    const bool timed = problem == gpu->problem;
    problem->inputs_intact = false;
    return (!timed || gpu_record(gpu, 0, err)) &&
           problem_launch(gpu, problem, 0, kernel, plan, err) &&
           (!timed || gpu_record(gpu, 1, err));
}

static bool check(struct gpu *gpu, struct problem *problem, struct kernel *kernel,
                  const struct plan *plan, struct trial *trial, gt_error *err) {
    struct support_report reports[JOB_MAX_ARGUMENTS];
    if (!problem_restore(gpu, problem, err) || !problem_bind(gpu, problem, kernel, err) ||
        !launch_timed(gpu, problem, kernel, plan, err) ||
        !problem_inspect(gpu, problem, KERNEL_COMPARE, reports, err) ||
        !verdict_judge(gpu, problem, plan, reports, trial, err))
        return false;
    problem->inputs_intact = trial->outcome == TRIAL_OK; /* the comparison covers them */
    return true;
}

struct awkward_case {
    struct size size;
    enum shift shift;
    int64_t max_blocks; /* a grid this small has to stride even at a small size */
};

static size_t template_cases(const struct plan *plan, int width, struct awkward_case *cases) {
    const int64_t tile = plan->tile[0], few = plan->max_blocks ? 2 : 0;
    const struct awkward_case all[] = {
        {size_1d(1), SHIFT_NONE, 0},
        {size_1d(3), SHIFT_NONE, 0},
        {size_1d(7), SHIFT_ALL_BY_3, 0},
        {size_1d(498), SHIFT_NONE, 0},
        {size_1d(MAX(tile - 1, 1)), SHIFT_NONE, 0},
        {size_1d(tile + 1), SHIFT_NONE, 0},
        {size_1d(5 * tile + 131), SHIFT_ALL_BY_1, few},
        {size_1d(3 * tile + 1), SHIFT_EACH_ITS_OWN, few},
    };
    const size_t count = LENGTH(all) - (width == 1); /* only vectors mind how pointers differ */
    memcpy(cases, all, count * sizeof *cases);
    return count;
}

/* Each dimension takes each awkward length once, and never the same one as its neighbour. */
static size_t own_cases(const struct gpu *gpu, const struct plan *plan,
                        struct awkward_case *cases) {
    enum { LENGTHS = 6 };
    const int64_t multiple = gpu->job->size_multiple;
    size_t count = 0;
    for (int c = 0; c <= LENGTHS; c++) {
        struct size size = size_1d(1);
        for (int d = 0; d < size_rank(gpu->problem->size); d++) {
            const int64_t tile = MIN(plan->tile[d], MAX_AWKWARD_ELEMENTS);
            const int64_t lengths[LENGTHS] = {1, 7, tile - 1, tile + 1, 2 * tile + 3, d ? 3 : 498};
            int64_t length = MAX(lengths[(c + d) % LENGTHS], 1);
            if (c == LENGTHS && d == 0) /* past a capped grid */
                length = (MIN(plan->max_blocks, MAX_AWKWARD_ELEMENTS) + 1) * tile + 5;
            size.dim[d] = (length + multiple - 1) / multiple * multiple;
        }
        if (size_valid(size) && size_elements(size) <= MAX_AWKWARD_ELEMENTS)
            cases[count++] = (struct awkward_case){size, SHIFT_NONE, 0};
    }
    return count;
}

static void forget_problems(struct gpu *gpu) {
    for (; gpu->awkward_count; gpu->awkward_count--)
        problem_free(gpu, gpu->awkward[gpu->awkward_count - 1]);
}

/* Variants share tiles, so the same few problems serve them all. */
static bool find_problem(struct gpu *gpu, const struct awkward_case *wanted,
                         struct problem **problem, gt_error *err) {
    size_t kept_bytes = 0;
    for (size_t i = 0; i < gpu->awkward_count; i++) {
        *problem = gpu->awkward[i];
        kept_bytes += (*problem)->total_bytes;
        if (size_equal((*problem)->size, wanted->size) && (*problem)->shift == wanted->shift)
            return true;
    }
    if (gpu->awkward_count == MAX_KEPT_PROBLEMS || kept_bytes > (size_t)128 << 20)
        forget_problems(gpu);
    if (problem_plan(gpu, wanted->size, wanted->shift, false, problem, err) &&
        problem_create(gpu, *problem, err) && reference_solve(gpu, *problem, err)) {
        *PUSH(gpu->awkward, gpu->awkward_count) = *problem;
        return true;
    }
    problem_free(gpu, *problem);
    return gt_fail_as(err, err->kind,
                      "%s (while checking at size %s, since the kernel may run at any size)",
                      err->message, size_label(wanted->size).text);
}

static bool check_awkward(struct gpu *gpu, struct kernel *kernel, int width, struct trial *trial,
                          gt_error *err) {
    const struct plan *plan = &trial->plan;
    const int rank = size_rank(kind_size(gpu->job->kind, gpu->problem->size));
    const bool proven = kernel->proven_rank == rank && !memcmp(&kernel->proven, plan, sizeof *plan);
    if (!gpu->job->size_multiple || plan->grid[0] || proven)
        return true;
    struct awkward_case cases[MAX_CASES];
    const size_t count = kind_is_template(gpu->job->kind) ? template_cases(plan, width, cases)
                                                          : own_cases(gpu, plan, cases);
    for (size_t i = 0; i < count && trial->outcome == TRIAL_OK; i++) {
        struct plan capped = *plan;
        struct problem *problem = NULL;
        capped.max_blocks = cases[i].max_blocks ? cases[i].max_blocks : plan->max_blocks;
        if (!find_problem(gpu, &cases[i], &problem, err) ||
            !check(gpu, problem, kernel, &capped, trial, err))
            return false;
    }
    kernel->proven = *plan;
    kernel->proven_rank = trial->outcome == TRIAL_OK ? rank : 0;
    return true;
}

bool verify_kernel(struct gpu *gpu, struct kernel *kernel, int width, struct trial *trial,
                   gt_error *err) {
    if (!gpu_fit(gpu, kernel, gpu->problem->size, trial, err))
        return false;
    if (trial->outcome != TRIAL_OK)
        return true;
    return check(gpu, gpu->problem, kernel, &trial->plan, trial, err) &&
           gpu_elapsed_us(gpu, 0, &kernel->single_us, err) &&
           (trial->outcome != TRIAL_OK || check_awkward(gpu, kernel, width, trial, err));
}
