/* Calls a script's functions and compiles its variants, with no GPU. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "compile/outside.h"
#include "cuda/steps.h"
#include "exchange/datafile.h"
#include "run/budget/pace.h"
#include "run/dry/dry.h"
#include "run/dry/grid.h"
#include "run/dry/space.h"
#include "search/search.h"
#include "search/strategies.h"

static bool check_file(const struct job *job, const struct argument *argument, int64_t count,
                       struct size size, gt_error *err) {
    struct datafile data;
    const bool ok = datafile_open_fill(&data, job, argument, count, size, err);
    datafile_close(&data);
    return ok;
}

static bool check_argument(const struct job *job, size_t position, struct size size,
                           gt_error *err) {
    const struct argument *argument = &job->arguments[position];
    uint64_t values[64 * MAX_SCALAR_BYTES / 8];
    int64_t count = 0;
    if (argument->role == ROLE_SCALAR)
        return job->calls->scalar(job, position, size, values, err);
    if (!job_count(job, position, size, &count, err))
        return false;
    struct argument answered = *argument;
    answered.fill = argument->answer;
    if (answered.fill.kind == FILL_FILE &&
        !check_file(job, &answered, count * argument->lanes, size, err))
        return false;
    if (argument->fill.kind == FILL_FILE)
        return check_file(job, argument, count * argument->lanes, size, err);
    return argument->fill.kind != FILL_FUNCTION ||
           job->calls->fill(job, position, false, size, 0, MIN(count, 64), values, err);
}

/* With no trial the metrics are all 1, so only a mistake in the function counts, not its value. */
static bool check_objective(const struct job *job, const struct config *config, struct size size,
                            gt_error *err) {
    return !objective_is_function(job->objective) ||
           job->calls->score(job, &(struct metrics){1, 1, 1, 1, 1, 1, 1, 1, size}, config,
                             &(struct score){0}, err);
}

/* Calls each of the script's functions, so that a mistake in one shows here and not on the GPU. */
static bool check_calls(const struct dry *dry, gt_error *err) {
    const struct job *job = dry->job;
    struct config config;
    struct plan plan;
    space_config(&job->space, 0, &config);
    for (const struct size *size = dry->sizes; size < dry->sizes + dry->size_count; size++) {
        for (size_t i = 0; i < job->argument_count; i++)
            if (!check_argument(job, i, *size, err))
                return false;
        if (job->reference == REFERENCE_KERNEL &&
            !job_plan(dry->job, true, &config, &dry->device, *size, &plan, err))
            return false;
    }
    return true;
}

/* `run` skips a size that is too large for a reference in Lua, and fails if it skips them all. */
static bool check_lua_reference(const struct dry *dry, struct run_listener listener,
                                gt_error *err) {
    size_t skipped = 0;
    for (size_t i = 0; dry->job->reference == REFERENCE_FUNCTION && i < dry->size_count; i++) {
        if (job_fits_lua(dry->job, dry->sizes[i], err))
            continue;
        error_prefix(err, "`run` will skip size %s", size_label(dry->sizes[i]).text);
        if (++skipped == dry->size_count && dry->sizes != &dry->usual_size)
            return false;
        listener.notice(err->message);
        error_clear(err);
    }
    return true;
}

/* As far as that shows without the compiled code. */
static bool check_fit(const struct device *device, const struct plan *plan, gt_error *unfit) {
    enum { MAX_CLUSTER = 16 };
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const double cluster =
            (double)step->cluster[0] * (double)step->cluster[1] * (double)step->cluster[2];
        if (cluster > (device->arch < 90 ? 0 : MAX_CLUSTER))
            return gt_fail(unfit, "%s has no clusters of %.0f blocks", device->name, cluster);
        if (step->shared > device->shared_per_block)
            return gt_fail(unfit, "%" PRId64 " bytes of shared memory is more than the %d of %s",
                           step->shared, device->shared_per_block, device->name);
    }
    return plan_check_blocks(plan, unfit);
}

/* A promise of other sizes is void if every variant's launch is tied to the tuned one. */
static bool check_promise(const struct dry *dry, gt_error *err) {
    const struct job *job = dry->job;
    struct plan plan = {0};
    for (size_t i = 0; job->steps && job->size_multiple[0] && i < dry->pool.count; i++)
        for (const struct size *size = dry->sizes; size < dry->sizes + dry->size_count; size++) {
            struct config config;
            bool allowed = false;
            space_config(&job->space, dry->pool.points[i], &config);
            if (!job_allows(job, &config, &dry->device, *size, &allowed, err) ||
                (allowed && !job_plan(job, false, &config, &dry->device, *size, &plan, err)))
                return false;
            if (allowed && !plan.domain.tied)
                return true;
        }
    return !plan.domain.tied ||
           gt_fail(
               err, "%s: any_size and size_multiple have no effect, since %s; or else remove them",
               job->path,
               plan.steps->grid[0]
                   ? "a launch that gives `grid` runs only at the tuned size. Give `tile` in its "
                     "place, with `max_blocks` for a kernel that strides"
                   : "the library cannot work out a step's grid or scalar, a scratch buffer or a "
                     "tensor map, at "
                     "other sizes. Let those only multiply the dimensions");
}

/* Plans a variant at each size that allows it, and leaves in `unfit` why none can launch it. */
static bool plan_variant(const struct dry *dry, const struct config *config, enum reach reach,
                         struct check_result *result, gt_error *unfit, gt_error *err) {
    bool fits = false;
    for (const struct size *size = dry->sizes; size < dry->sizes + dry->size_count; size++) {
        bool allowed = false;
        struct plan plan;
        if (!job_allows(dry->job, config, &dry->device, *size, &allowed, err) ||
            (allowed && (!job_plan(dry->job, false, config, &dry->device, *size, &plan, err) ||
                         !check_objective(dry->job, config, *size, err))))
            return false;
        fits |= allowed && check_fit(&dry->device, &plan, unfit);
        if (allowed && !result->short_grid)
            result->short_grid = dry_shortfall(dry, reach, config, *size, &plan, &result->arena);
    }
    if (fits)
        error_clear(unfit);
    return true;
}

/* Leaves in the search's proposals those that are worth compiling. */
static bool drop_unfit(const struct dry *dry, struct search *search, struct check_result *result,
                       gt_error *err) {
    const enum reach reach = dry_reach(dry);
    bool ok = true;
    for (size_t i = 0; ok && i < search->proposed_count; i++) {
        struct config config;
        gt_error unfit = {0};
        space_config(&dry->job->space, search->proposed[i], &config);
        ok = plan_variant(dry, &config, reach, result, &unfit, err);
        if (!unfit.kind)
            search->proposed[i - result->dropped] = search->proposed[i];
        else if (!result->dropped++)
            result->first_dropped = arena_own(
                &result->arena,
                text_format("%s%s%s", (char *)arena_own(&result->arena, config_label(&config)),
                            config.count ? ": " : "", unfit.message));
        error_clear(&unfit);
    }
    search->proposed_count -= result->dropped;
    return ok;
}

static void note_failure(struct check_result *result, const struct config *config,
                         const char *diagnosis) {
    size_t at = 0;
    while (at < result->failure_count && !text_equal(result->failures[at].diagnosis, diagnosis))
        at++;
    if (at == result->failure_count)
        *PUSH(result->failures, result->failure_count) = (struct compile_failure){
            .config = config ? arena_own(&result->arena, config_label(config)) : NULL,
            .diagnosis = arena_string(&result->arena, diagnosis)};
    result->failures[at].count += config != NULL;
}

static void note_warnings(struct check_result *result, const struct code *code) {
    char *rest = code && code->module ? arena_string(&result->arena, code->module->warnings) : NULL;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) && *line;) {
        size_t at = 0;
        while (at < result->warning_count && !text_equal(result->warnings[at], line))
            at++;
        if (at == result->warning_count)
            *PUSH(result->warnings, result->warning_count) = line;
    }
}

static bool check_reference(const struct code *code, struct compiler *compiler,
                            struct check_result *result, gt_error *err) {
    uint64_t point = 0;
    if (code && !compiler_wait_reference(compiler, &code, &point, err))
        return false;
    result->reference_failed = code && code->state == CODE_FAILED;
    if (result->reference_failed)
        note_failure(result, NULL, code->diagnosis);
    note_warnings(result, code);
    return true;
}

struct vigil {
    struct run_listener listener;
    struct progress progress;
    double cutoff_s;
};

static bool keep_vigil(void *context, gt_error *err) {
    const struct vigil *vigil = context;
    vigil->listener.progress(&vigil->progress);
    return vigil->cutoff_s <= 0 || clock_now_s() < vigil->cutoff_s ||
           gt_fail_as(err, ERROR_NO_RESULT,
                      "the time budget ran out while compiling; give a longer --budget");
}

static bool compile_all(const struct dry *dry, const struct search *search, double deadline_s,
                        struct compiler *compiler, struct vigil *vigil, struct check_result *result,
                        gt_error *err) {
    const struct run_listener listener = vigil->listener;
    const struct code *reference =
        job_needs_reference_kernel(dry->job) ? compiler_reference(compiler) : NULL;
    const size_t count = search->proposed_count;
    const struct code **codes = arena_alloc(&result->arena, count, sizeof(struct code *));
    for (size_t i = 0; i < count; i++)
        codes[i] = compiler_variant(compiler, search->proposed[i]);
    for (size_t i = 0; i < count && (i == 0 || deadline_s <= 0 || clock_now_s() < deadline_s);
         i++) {
        vigil->progress = (struct progress){.activity = "compiling", .done = i, .total = count};
        listener.progress(&vigil->progress);
        if (!compiler_wait(compiler, codes[i], err)) {
            if (!i || err->kind != ERROR_NO_RESULT || clock_now_s() < deadline_s || deadline_s <= 0)
                return false;
            error_clear(err);
            break;
        }
        struct config config;
        space_config(&dry->job->space, search->proposed[i], &config);
        result->compiled += codes[i]->state == CODE_READY;
        result->failed += codes[i]->state == CODE_FAILED;
        if (codes[i]->state == CODE_FAILED)
            note_failure(result, &config, codes[i]->diagnosis);
        note_warnings(result, codes[i]);
    }
    if (compiler_cache_trouble(compiler))
        listener.notice(arena_own(&result->arena, text_format("compiled code was not cached: %s",
                                                              compiler_cache_trouble(compiler))));
    return check_reference(reference, compiler, result, err);
}

static bool choose_sample(struct dry *dry, const struct check_options *options,
                          struct search *search, gt_error *err) {
    const bool small = dry->pool.complete && dry->pool.count <= RUN_EXHAUSTIVE_LIMIT;
    size_t wanted = small || options->budget.seconds > 0 ? dry->pool.count : RUN_DEFAULT_BUDGET;
    wanted = options->budget.evaluations ? options->budget.evaluations : wanted;
    const bool whole = wanted >= dry->pool.count && options->budget.seconds <= 0;
    *search = (struct search){.pool = &dry->pool, .seed = options->seed};
    return strategy_find(whole ? "exhaustive" : "random", &search->strategy, err) &&
           search_propose(search, MIN(wanted, dry->pool.count), err);
}

bool dry_check(struct job *job, const struct check_options *options, struct run_listener listener,
               struct check_result *result, gt_error *err) {
    const double deadline_s =
        options->budget.seconds > 0 ? clock_now_s() + options->budget.seconds : 0;
    struct dry dry = {.job = job, .sizes = options->sizes, .size_count = options->size_count};
    struct search search = {0};
    struct nvrtc nvrtc = {0};
    const struct target wanted = target_as_asked(job, options->target, DRY_DEFAULT_ARCH);
    bool ok = dry_open(&dry, wanted.arch, options->chained, options->seed, err) &&
              choose_sample(&dry, options, &search, err) && check_calls(&dry, err) &&
              check_promise(&dry, err) && outside_count(&dry.codegen, 0, err) &&
              drop_unfit(&dry, &search, result, err) && check_lua_reference(&dry, listener, err) &&
              compilers_open(&nvrtc, job, 0, wanted.arch, err) &&
              nvrtc_target(&nvrtc, wanted, false, &result->target, err);
    if (ok) {
        for (size_t i = 0; i < dry.codegen.notice_count; i++)
            listener.notice(dry.codegen.notices[i]);
        const char *unused = arena_own(&result->arena, target_notice(job, wanted));
        if (unused)
            listener.notice(unused);
        result->variants = pool_estimate(&dry.pool);
        result->estimated = !dry.pool.complete;
        struct compiler *compiler = compiler_open(&dry.codegen, &nvrtc, wanted, options->jobs);
        const double budget_s = options->budget.seconds;
        struct vigil vigil = {listener, .cutoff_s = pace_cutoff_s(deadline_s - budget_s, budget_s)};
        compiler_set_options(compiler,
                             (struct compiler_options){0, budget_s, keep_vigil, &vigil, true});
        ok = compile_all(&dry, &search, deadline_s, compiler, &vigil, result, err);
        compiler_close(compiler);
    }
    nvrtc_close(&nvrtc);
    search_close(&search);
    dry_close(&dry);
    return ok;
}

void check_result_free(struct check_result *result) {
    free(result->failures);
    free(result->warnings);
    arena_free(&result->arena);
}
