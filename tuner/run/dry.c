#include "run/dry.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/datafile.h"
#include "base/process.h"
#include "codegen/shape.h"
#include "search/search.h"

struct dry {
    struct job *job;
    struct device device;
    struct label device_name;
    struct codegen codegen;
    const struct size *sizes;
    size_t size_count;
    struct size usual_size;
    struct pool pool;
};

/* A typical card of the architecture, for the script's functions to look at. */
static void imagine_device(struct dry *dry, int arch) {
    const bool datacenter = arch == 80 || arch == 90 || arch / 10 == 10;
    dry->device_name = label_format("sm_%d", arch);
    dry->device = (struct device){.name = dry->device_name.text,
                                  .arch = arch,
                                  .sm_count = datacenter ? 132 : 64,
                                  .memory_bytes = (int64_t)(datacenter ? 80 : 16) << 30,
                                  .l2_bytes = (datacenter ? 50 : 4) << 20,
                                  .threads_per_sm = datacenter   ? 2048
                                                    : arch == 75 ? 1024
                                                                 : 1536,
                                  .shared_per_block = (arch < 80    ? 64
                                                       : arch == 80 ? 163
                                                       : datacenter ? 227
                                                                    : 99)
                                                      << 10};
}

/* A variant counts if it is allowed at any size. */
static bool filter_point(void *context, uint64_t point, bool *allowed, gt_error *err) {
    const struct dry *dry = context;
    struct config config;
    space_config(&dry->job->space, point, &config);
    *allowed = false;
    for (size_t i = 0; i < dry->size_count && !*allowed; i++)
        if (!codegen_allows(&dry->codegen, &config, &dry->device, dry->sizes[i], allowed, err))
            return false;
    return stop_check(err);
}

static bool dry_open(struct dry *dry, int arch, bool chained, uint64_t seed, gt_error *err) {
    struct job *job = dry->job;
    imagine_device(dry, arch);
    dry->usual_size = size_1d(1 << 20);
    if (!dry->sizes) {
        dry->sizes = job->size_count ? job->sizes : &dry->usual_size;
        dry->size_count = MAX(job->size_count, 1);
    }
    return codegen_open(&dry->codegen, job, &dry->device, chained, err) &&
           pool_build(&dry->pool, &job->space, (struct filter){filter_point, dry}, seed, err) &&
           (dry->pool.count || gt_fail(err, "%s: %s", job->path, pool_emptiness(&dry->pool).text));
}

static void dry_close(struct dry *dry) {
    pool_free(&dry->pool);
    codegen_close(&dry->codegen);
}

static bool check_file(const struct job *job, const struct argument *argument, int64_t count,
                       struct size size, gt_error *err) {
    struct datafile data;
    const bool ok =
        datafile_open(&data, argument->fill.path, argument->type, err) &&
        (data.count >= count ||
         gt_fail(err, "%s:%d: %s has %" PRId64 " values, but '%s' needs %" PRId64 " at size %s",
                 job->path, argument->line, data.path, data.count, argument->name, count,
                 size_label(size).text));
    datafile_close(&data);
    return ok;
}

static bool check_argument(const struct job *job, size_t position, struct size size,
                           gt_error *err) {
    const struct argument *argument = &job->arguments[position];
    uint64_t values[64];
    int64_t count = 0;
    if (argument->role == ROLE_SCALAR)
        return job->calls->scalar(job, position, size, values, err);
    if (!job->calls->count(job, position, size, &count, err))
        return false;
    if (argument->fill.kind == FILL_FILE)
        return check_file(job, argument, count * argument->lanes, size, err);
    return argument->fill.kind != FILL_FUNCTION ||
           job->calls->fill(job, position, size, 0, MIN(count, (int64_t)LENGTH(values)), values,
                            err);
}

/* Calls each of the script's functions, so that a mistake in one shows here and not on the GPU. */
static bool check_calls(const struct dry *dry, const struct search *search, gt_error *err) {
    const struct job *job = dry->job;
    struct config config;
    struct plan plan;
    for (const struct size *size = dry->sizes; size < dry->sizes + dry->size_count; size++) {
        for (size_t i = 0; i < job->argument_count; i++)
            if (!check_argument(job, i, *size, err))
                return false;
        space_config(&job->space, 0, &config);
        if (job->reference == REFERENCE_KERNEL &&
            !codegen_plan(&dry->codegen, true, &config, &dry->device, *size, &plan, err))
            return false;
        for (size_t i = 0; i < search->proposed_count; i++) {
            bool allowed = false;
            space_config(&job->space, search->proposed[i], &config);
            if (!codegen_allows(&dry->codegen, &config, &dry->device, *size, &allowed, err) ||
                (allowed &&
                 !codegen_plan(&dry->codegen, false, &config, &dry->device, *size, &plan, err)))
                return false;
        }
    }
    return true;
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

static bool check_reference(const struct code *code, struct compiler *compiler,
                            struct check_result *result, gt_error *err) {
    uint64_t point = 0;
    if (code && !compiler_wait_reference(compiler, &code, &point, err))
        return false;
    result->reference_failed = code && code->state == CODE_FAILED;
    if (result->reference_failed)
        note_failure(result, NULL, code->diagnosis);
    return true;
}

static bool compile_all(const struct dry *dry, const struct search *search, double deadline_s,
                        struct compiler *compiler, struct run_listener listener,
                        struct check_result *result, gt_error *err) {
    const enum reference_kind kind = dry->job->reference;
    const struct code *reference =
        kind == REFERENCE_NAIVE || kind == REFERENCE_KERNEL ? compiler_reference(compiler) : NULL;
    const size_t count = search->proposed_count;
    const struct code **codes = arena_alloc(&result->arena, count, sizeof(struct code *));
    for (size_t i = 0; i < count; i++)
        codes[i] = compiler_variant(compiler, search->proposed[i]);
    for (size_t i = 0; i < count && (i == 0 || deadline_s <= 0 || clock_now_s() < deadline_s);
         i++) {
        listener.progress(&(struct progress){.activity = "compiling", .done = i, .total = count});
        if (!compiler_wait(compiler, codes[i], err))
            return false;
        struct config config;
        space_config(&dry->job->space, search->proposed[i], &config);
        result->compiled += codes[i]->state == CODE_READY;
        result->failed += codes[i]->state == CODE_FAILED;
        if (codes[i]->state == CODE_FAILED)
            note_failure(result, &config, codes[i]->diagnosis);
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
    struct target target;
    bool ok = dry_open(&dry, options->arch, options->chained, options->seed, err) &&
              choose_sample(&dry, options, &search, err) && check_calls(&dry, &search, err) &&
              nvrtc_open(&nvrtc, 0, err) &&
              nvrtc_target(&nvrtc, options->arch, false, &target, err);
    if (ok) {
        result->variants = pool_estimate(&dry.pool);
        result->estimated = !dry.pool.complete;
        struct compiler *compiler = compiler_open(&dry.codegen, &nvrtc, target, options->jobs);
        ok = compile_all(&dry, &search, deadline_s, compiler, listener, result, err);
        compiler_close(compiler);
    }
    nvrtc_close(&nvrtc);
    search_close(&search);
    dry_close(&dry);
    return ok;
}

void check_result_free(struct check_result *result) {
    free(result->failures);
    arena_free(&result->arena);
}

static bool takes_text(const struct axis *axis) {
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i].text)
            return true;
    return false;
}

static bool check_names(const struct job *job, const struct config *given, gt_error *err) {
    const char *names[CONFIG_MAX_SETTINGS + 1] = {0};
    for (size_t i = 0; i < job->space.count; i++)
        names[i] = job->space.axes[i].name;
    for (size_t i = 0; i < given->count; i++) {
        const char *name = given->settings[i].name;
        const char *text = given->settings[i].value.text;
        const struct axis *axis = space_find(&job->space, name);
        if (kind_is_template(job->kind) && shape_is_axis(name))
            continue;
        if (!axis)
            return gt_fail_unknown(err, "parameter", name, names);
        if (text && !takes_text(axis))
            return gt_fail(err, "%s takes a number, not '%s'", name, text);
    }
    return true;
}

static size_t agreement(const struct config *config, const struct config *given) {
    size_t agreed = 0;
    for (size_t i = 0; i < given->count; i++) {
        const struct value *value = config_find(config, given->settings[i].name);
        agreed += value && value_equal(value, &given->settings[i].value);
    }
    return agreed;
}

/* The simplest of the variants that agree with most of the given settings, with the rest put in. */
static void complete_config(const struct dry *dry, const struct config *given,
                            struct config *config) {
    uint64_t best = dry->pool.points[0], least = UINT64_MAX;
    size_t most = 0;
    for (size_t i = 0; i < dry->pool.count; i++) {
        space_config(&dry->job->space, dry->pool.points[i], config);
        const size_t agreed = agreement(config, given);
        const uint64_t complexity = codegen_complexity(&dry->codegen, dry->pool.points[i]);
        if (agreed > most || (agreed == most && complexity < least)) {
            best = dry->pool.points[i];
            most = agreed;
            least = complexity;
        }
    }
    space_config(&dry->job->space, best, config);
    const struct value *width = config_find(given, "vector_width");
    if (kind_is_template(dry->job->kind) && width &&
        width->integer > shape_of(config).elems_per_thread)
        config_set(config, "elems_per_thread", *width);
    for (size_t i = 0; i < given->count; i++)
        config_set(config, given->settings[i].name, given->settings[i].value);
}

bool dry_emit(struct job *job, const char *settings, int arch, bool chained, struct text *source,
              gt_error *err) {
    struct dry dry = {.job = job};
    struct config given, config;
    const bool template = kind_is_template(job->kind);
    bool ok = config_parse(settings ? settings : "", &given, &job->arena, err) &&
              dry_open(&dry, arch, chained, 0, err) && check_names(job, &given, err) &&
              (!template || shape_check_config(job, &given, err));
    if (ok)
        complete_config(&dry, &given, &config);
    if (ok && (ok = !template || shape_check_config(job, &config, err))) {
        struct program program = {0};
        codegen_standalone(&dry.codegen, &config, &program);
        text_add(source, program.source.data);
        program_free(&program);
    }
    dry_close(&dry);
    return ok;
}
