#include "cli/cli.h"
#include "lua/script.h"
#include "run/dry/dry.h"

enum { MAX_SHOWN_FAILURES = 5, MAX_SHOWN_WARNINGS = 20 };

static void add_text(const struct job *job, const struct check_result *result, struct text *out) {
    const size_t checked = result->compiled + result->failed + result->dropped;
    text_addf(out, *job->types ? "%s (%s)" : "%s%s", job->name, job->types);
    text_addf(out, ": %s%zu variant%s; ", result->estimated ? "about " : "", result->variants,
              result->variants == 1 ? "" : "s");
    if (checked < result->variants)
        text_addf(out, "of a sample of %zu, ", checked);
    text_addf(out, "%zu compiled for %s, %zu failed", result->compiled,
              target_label(result->target).text, result->failed);
    if (result->dropped)
        text_addf(out, ", %zu dropped", result->dropped);
    text_add(out, "\n");
}

static void show_failures(const struct check_result *result) {
    for (size_t i = 0; i < MIN(result->warning_count, MAX_SHOWN_WARNINGS); i++)
        console_notice(result->warnings[i]);
    if (result->warning_count > MAX_SHOWN_WARNINGS)
        console_noticef("--json lists all %zu warnings", result->warning_count);
    if (result->short_grid)
        console_noticef("warning: %s", result->short_grid);
    if (result->dropped)
        console_noticef("%zu dropped before compiling, like %s", result->dropped,
                        result->first_dropped);
    for (size_t i = 0; i < result->failure_count; i++) {
        const struct compile_failure *failure = &result->failures[i];
        if (!failure->config)
            console_noticef("the reference does not compile:\n%s", failure->diagnosis);
        else if (i < MAX_SHOWN_FAILURES)
            console_noticef("%zu failed like %s:\n%s", failure->count,
                            *failure->config ? failure->config : "this", failure->diagnosis);
    }
}

static json_t *to_json(const struct job *job, const struct check_result *result) {
    json_t *errors = json_array(), *warnings = json_array();
    for (size_t i = 0; i < result->warning_count; i++)
        json_array_append_new(warnings, json_of_text(result->warnings[i]));
    for (size_t i = 0; i < result->failure_count; i++)
        json_array_append_new(errors, json_pack("{so sI so}", "config",
                                                json_of_text(result->failures[i].config), "count",
                                                (json_int_t)result->failures[i].count, "message",
                                                json_of_text(result->failures[i].diagnosis)));
    return json_pack("{so so si ss sI sb sI sI sI so so so}", "kernel", json_of_text(job->name),
                     "types", json_of_types(job->types), "arch", result->target.arch, "target",
                     target_label(result->target).text, "variants", (json_int_t)result->variants,
                     "estimated", result->estimated, "compiled", (json_int_t)result->compiled,
                     "failed", (json_int_t)result->failed, "dropped", (json_int_t)result->dropped,
                     "errors", errors, "warnings", warnings, "short_grid",
                     json_of_text(result->short_grid));
}

static bool report(struct args *args, const struct job *job, const struct check_result *result,
                   json_t *signatures, gt_error *err) {
    show_failures(result);
    if (args->value[FLAG_JSON])
        json_array_append_new(signatures, to_json(job, result));
    else
        add_text(job, result, &args->out);
    if (!result->compiled)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          result->failed ? "no variant compiles" : "no variant can be launched");
    return !result->reference_failed ||
           gt_fail_as(err, ERROR_NO_RESULT, "without the reference nothing can be verified");
}

static bool check_combination(struct args *args, const struct check_options *options,
                              size_t combination, size_t *count, json_t *signatures,
                              gt_error *err) {
    struct job job = {0};
    struct check_result result = {0};
    const bool ok =
        open_script(args, combination, &job, err) &&
        dry_check(&job, options, (struct run_listener){console_notice, console_progress}, &result,
                  err) &&
        report(args, &job, &result, signatures, err);
    if (!ok && job.types && *job.types)
        error_prefix(err, "for %s", job.types);
    *count = job.combinations;
    check_result_free(&result);
    script_close(&job);
    return ok;
}

static bool run(struct args *args, gt_error *err) {
    struct check_options options = {.chained = args->value[FLAG_CHAINED]};
    int64_t seed = 0, jobs = 0;
    bool ok = args_arch(args, &options.target, err) && args_budget(args, &options.budget, err) &&
              args_sizes(args, &options.sizes, &options.size_count, err) &&
              args_integer(args, FLAG_SEED, 0, (int64_t)1 << 53, &seed, err) &&
              args_integer(args, FLAG_JOBS, 1, 250, &jobs, err);
    options.seed = (uint64_t)seed;
    options.jobs = (int)jobs;
    json_t *signatures = json_array();
    for (size_t i = 0, count = 1; ok && i < count; i++)
        ok = check_combination(args, &options, i, &count, signatures, err);
    json_finish_signatures(signatures, &args->out);
    return ok;
}

const struct command command_check = {
    .name = "check",
    .operands = "SCRIPT",
    .summary = "validate a script and compile its variants, with no GPU",
    .details =
        "Validates the script, counts its variants and compiles them all. If there are "
        "many, it compiles a random sample, whose size --budget sets. It needs NVRTC, and "
        "nvcc if the script asks for it, but no GPU. It shows the compiler's warnings about "
        "your code, warns if a grid seems too small for its size, and exits 1 if nothing compiles.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_ARCH, FLAG_DEFINE, FLAG_TYPES, FLAG_SIZES, FLAG_N, FLAG_BUDGET, FLAG_SEED,
              FLAG_CHAINED, FLAG_JOBS, FLAG_JSON},
    .wordings = {{FLAG_BUDGET,
                  "how many variants to compile, such as 100, or for how long, such as 30s"},
                 {FLAG_SEED, "the seed of the random sample (default 0)"}},
    .run = run,
};
