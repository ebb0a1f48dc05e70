#include "measure/reference.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "measure/problem_launch.h"
#include "measure/scratch.h"

static bool fit_reference(struct gpu *gpu, const struct problem *problem, int entry,
                          struct kernel *kernel, gt_error *err) {
    const struct job *job = gpu->job;
    struct trial trial = {0};
    struct config first;
    space_config(&job->space, gpu->reference_point, &first);
    if (!job_plan(job, true, &first, &gpu->card.model, problem->size, &kernel->plan, err))
        return false;
    kernel->plan.steps[0].entry = entry;
    kernel->plan.step_count = entry ? 1 : kernel->plan.step_count;
    return gpu_fit(gpu, kernel, problem->size, &trial, err) &&
           (trial.outcome == TRIAL_OK ||
            gt_fail_as(err, ERROR_NO_RESULT, "the reference cannot be launched: %s",
                       gpu->detail.data));
}

bool reference_settle_ties(struct gpu *gpu, const struct problem *problem,
                           const struct support_report *reports, bool *settled, gt_error *err) {
    const struct job *job = gpu->job;
    for (size_t i = 0; job->generator->tie_breaker && i < job->argument_count; i++) {
        const int entry = reports[i].wrong ? job->generator->tie_breaker(job, i) : 0;
        if (!entry)
            continue;
        struct kernel *kernel = &gpu->kernels[KERNEL_REFERENCE], kept = *kernel;
        struct problem with_places = *problem;
        with_places.notes = problem->buffers[i].want;
        const bool ok = fit_reference(gpu, problem, entry, kernel, err) &&
                        problem_restore_inouts(gpu, problem, err) &&
                        problem_launch(gpu, &with_places, 0, kernel, &kernel->plan, err);
        *kernel = kept;
        *settled = true;
        if (!ok)
            return false;
    }
    return true;
}

static bool refuse_variation(const struct job *job, const struct argument *argument,
                             gt_error *err) {
    struct text dims = {0};
    for (size_t d = 0; d < job->loop_count; d++)
        if (!(argument->loops >> d & 1))
            text_join(&dims, " and ", job->dims[d]);
    const char *why =
        argument->combine ? "takes one term for each row of a total along" : "does not span";
    error_set(err, ERROR_BAD_INPUT,
              "%s:%d: '%s' %s %s, but the code gives it different values along that. Give "
              "it the same for every element: add total(\"t\", \"sum\", ...) to totals and write "
              "\"%s = t;\", or use \"max\" for a flag and \"argmax\" for a place. To pick one "
              "element, sum a term that is 0 for all others",
              job->path, argument->line, argument->name, why, dims.data, argument->name);
    text_free(&dims);
    return false;
}

static bool refuse_straying(const struct job *job, const struct argument *argument,
                            struct size size, gt_error *err) {
    if (argument->offsets_of)
        return gt_fail(err,
                       "%s:%d: at size %s, the offsets in '%s' are out of order or out of range; "
                       "mend its `fill`, or leave that out",
                       job->path, argument->line, size_label(size).text, argument->name);
    return gt_fail(
        err,
        "%s:%d: at size %s, an index of '%s' is out of range. If that may happen, give it "
        "an edge, as in edge = %s; else mend its `at`, or the `fill` of what that reads",
        job->path, argument->line, size_label(size).text, argument->name,
        role_is_written(argument->role) ? "\"skip\"" : "0");
}

static bool refuse_collision(const struct job *job, const struct argument *argument,
                             struct size size, gt_error *err) {
    return gt_fail(
        err,
        "%s:%d: at size %s, several elements write one place of '%s'; say how they meet, "
        "as in combine = \"sum\", or mend its `at`",
        job->path, argument->line, size_label(size).text, argument->name);
}

static unsigned long long identity_bits(const struct argument *argument) {
    const struct type *type = argument->type;
    const bool is_lowest = argument->combine == COMBINE_MAX;
    const unsigned long long ones =
        type->class == TYPE_BOOL ? 1 : ~0ULL >> (64 - 8 * MIN(type->bytes, 8));
    unsigned long long bits = type->class == TYPE_SIGNED ? ones / 2 + is_lowest
                              : is_lowest                ? 0
                                                         : ones;
    if (argument->combine > COMBINE_SUM && type_is_float(type))
        type_encode(type, value_real(is_lowest ? -INFINITY : INFINITY), &bits);
    return argument->combine > COMBINE_SUM ? bits : 0;
}

/* A variant does this itself. */
static bool clear_outputs(struct gpu *gpu, const struct problem *problem, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < gpu->job->argument_count; i++) {
        struct support_buffer start = problem->buffers[i];
        start.bits = identity_bits(&gpu->job->arguments[i]);
        start.imaginary = 0;
        ok = !job_clears(gpu->job, &gpu->job->arguments[i]) ||
             problem_support(gpu, SUPPORT_RESTORE, start, 0, err);
    }
    return ok;
}

static bool run_reference(struct gpu *gpu, struct problem *problem, gt_error *err) {
    const struct job *job = gpu->job;
    struct kernel *kernel = &gpu->kernels[KERNEL_REFERENCE];
    const bool audits = job_is_audited(job);
    struct finding finding = {0};
    if (!fit_reference(gpu, problem, 0, kernel, err) || !problem_bind(gpu, problem, kernel, err) ||
        !scratch_poison(gpu, problem, &kernel->plan, 0, err) || !clear_outputs(gpu, problem, err) ||
        (audits &&
         !GPU(gpu, err, cuMemsetD8Async, problem->notes, 0, problem->note_bytes, gpu->stream)) ||
        !problem_launch(gpu, problem, 0, kernel, &kernel->plan, err) ||
        (audits && !gpu_download(gpu, &finding, problem->notes, sizeof finding, err)))
        return false;
    problem->inputs_intact = !job->generator->wraps_kernel;
    problem->strays = finding.argument < 0;
    problem->longest_row = (double)finding.longest_row;
    if (problem->strays)
        return problem != gpu->problem ||
               refuse_straying(job, &job->arguments[-1 - finding.argument], problem->size, err);
    if (finding.collides && problem == gpu->problem)
        return refuse_collision(job, &job->arguments[finding.collides - 1], problem->size, err);
    return !finding.argument || refuse_variation(job, &job->arguments[finding.argument - 1], err);
}

static bool take_outputs(struct gpu *gpu, const struct problem *problem, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < gpu->job->argument_count; i++) {
        const struct support_buffer *buffer = &problem->buffers[i];
        ok = !buffer->want || problem_gather(gpu, buffer, buffer->want, err);
    }
    return ok;
}

static bool solve_on_host(struct gpu *gpu, struct problem *problem, struct arena *arena,
                          gt_error *err) {
    const struct job *job = gpu->job;
    void *arrays[MAX_ARGUMENTS];
    int64_t counts[MAX_ARGUMENTS];
    if (!job_fits_lua(job, problem->size, err))
        return false;
    for (size_t i = 0; i < job->argument_count; i++) {
        counts[i] = problem->buffers[i].count;
        const size_t bytes = (size_t)(counts[i] * problem->buffers[i].bytes);
        arrays[i] = bytes ? arena_alloc(arena, bytes, 1) : problem->scalars[i];
        const struct support_buffer *buffer = &problem->buffers[i];
        const gpu_address from = !buffer->rank  ? buffer->data
                                 : buffer->want ? buffer->want
                                                : buffer->master;
        if ((buffer->rank && !problem_gather(gpu, buffer, from, err)) ||
            (bytes && !gpu_download(gpu, arrays[i], from, bytes, err)))
            return false;
    }
    bool ok = job->calls->reference(job, problem->size, arrays, counts, err);
    for (size_t i = 0; ok && i < job->argument_count; i++)
        ok = !problem->buffers[i].want ||
             gpu_upload(gpu, problem->buffers[i].want, arrays[i],
                        (size_t)(counts[i] * problem->buffers[i].bytes), err);
    return ok;
}

static bool solve_from_store(struct gpu *gpu, const struct problem *problem, gt_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < gpu->job->argument_count; i++)
        ok = !problem->buffers[i].want || problem_upload(gpu, problem, i, true, err);
    return ok;
}

/* A value or two may be near zero by chance. At an awkward size of a script with dims, they are
 * taken to be no smaller than a sum of so many terms is, by the tuned size. */
static double least_tolerance(const struct gpu *gpu, const struct problem *problem,
                              size_t position) {
    const double share = (double)call_of(&gpu->job->contract, problem->size, NULL).elements /
                         (double)call_of(&gpu->job->contract, gpu->problem->size, NULL).elements;
    return gpu->job->rank && problem != gpu->problem && problem->buffers[position].count < 5
               ? gpu->problem->buffers[position].abs_tolerance * sqrt(fmin(share, 1))
               : 0;
}

/* Among packed rows a few may be far longer than is typical, and the error of a sum grows with the
 * root of its length. */
static void scale_tolerances(const struct gpu *gpu, struct problem *problem,
                             const struct support_report *reports) {
    const double usual_length = 256, spread = sqrt(fmax(problem->longest_row / usual_length, 1));
    for (size_t i = 0; i < gpu->job->argument_count; i++) {
        struct support_buffer *buffer = &problem->buffers[i];
        const double count = (double)reports[i].exponent_count;
        const double exponent = (double)reports[i].exponent_sum / count - EXPONENT_BIAS;
        if (buffer->abs_tolerance < 0)
            buffer->abs_tolerance =
                fmax(count > 0 ? buffer->rel_tolerance * exp2(exponent + 0.5) * spread : 0,
                     least_tolerance(gpu, problem, i));
    }
}

static bool blind(struct gpu *gpu, const char *finding, const char *name) {
    gpu->telling = TELLING_NO;
    text_addf(&gpu->blindness, name ? "the reference %s for '%s'" : "the reference %s", finding,
              name);
    text_add(&gpu->blindness,
             ", so it cannot tell a wrong variant from a right one; give the inputs a `fill` that "
             "suits the code, such as { 0.5, 2 }");
    return true;
}

/* A kernel with nothing to read gives what it gives, and a few values may be anything by chance. */
static bool judge_reference(struct gpu *gpu, const struct problem *problem,
                            const struct support_report *reports, gt_error *err) {
    const struct job *job = gpu->job;
    const bool few = call_of(&job->contract, problem->size, NULL).elements < 8;
    const bool has_input = job_has_role(job, ROLE_INPUT);
    const bool reads = has_input || job_has_role(job, ROLE_INOUT);
    bool written = false, distinct = false;
    for (size_t i = 0; i < job->argument_count; i++) {
        written |= reports[i].written > 0;
        distinct |= reports[i].written && reports[i].distinct;
    }
    for (size_t i = 0; reads && i < job->argument_count; i++)
        if (reports[i].written && !reports[i].numbers)
            return blind(gpu, "gives only NaN", job->arguments[i].name) &&
                   (few || gt_fail_as(err, ERROR_NO_RESULT, "%s", gpu->blindness.data));
    for (size_t i = 0; reads && i < job->argument_count; i++)
        if (reports[i].written && !reports[i].finite)
            return blind(gpu, "gives no finite value", job->arguments[i].name);
    if (!written && !few && job->generator->wraps_kernel) {
        gpu->telling = TELLING_NO;
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "the reference changes no output, so it checks nothing");
    }
    if (!written && !few && reads)
        return blind(gpu, "changes no output", NULL);
    return few || distinct || !has_input ||
           blind(gpu, "gives only zeros, or what the tolerance takes for them", NULL);
}

bool reference_solve(struct gpu *gpu, struct problem *problem, gt_error *err) {
    const enum reference_kind kind = gpu->job->reference;
    if (job_needs_reference_kernel(gpu->job) && !run_reference(gpu, problem, err))
        return false;
    if (kind == REFERENCE_NONE || problem->strays)
        return true;
    struct arena arena = {0};
    const bool ok = kind == REFERENCE_FUNCTION
                        ? problem_restore(gpu, problem, err) && clear_outputs(gpu, problem, err) &&
                              solve_on_host(gpu, problem, &arena, err)
                    : kind == REFERENCE_STORED ? solve_from_store(gpu, problem, err)
                                               : take_outputs(gpu, problem, err);
    arena_free(&arena);
    struct support_report reports[MAX_ARGUMENTS];
    if (!ok || !problem_inspect(gpu, problem, SUPPORT_SURVEY, reports, err))
        return false;
    scale_tolerances(gpu, problem, reports);
    if (problem != gpu->problem) /* an awkward size only adds to what the tuned one shows */
        return true;
    gpu->telling = TELLING_YES;
    return judge_reference(gpu, problem, reports, err);
}
