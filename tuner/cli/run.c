#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/cli.h"
#include "cli/outcome.h"
#include "lua/script.h"
#include "run/fleet.h"

enum { DEFAULT_TIMEOUT_S = 30 };

static bool read_shard(const char *text, struct share *shard, gt_error *err) {
    char index[10], count[10];
    int length = 0;
    if (!text)
        return true;
    if (sscanf(text, "%9[0-9]/%9[0-9]%n", index, count, &length) == 2 && !text[length])
        *shard = (struct share){strtoull(index, NULL, 10), strtoull(count, NULL, 10)};
    return shard->index < shard->count ||
           gt_fail(err, "--shard takes I/N with I from 0 to N-1, such as 0/4; not '%s'", text);
}

static bool wants_all(const struct args *args) {
    return args->value[FLAG_DEVICE] && !strcasecmp(args->value[FLAG_DEVICE], "all");
}

static bool read_options(struct args *args, struct run_options *options, gt_error *err) {
    int64_t seed = 0, jobs = 0;
    const bool finals_only = text_equal(args->value[FLAG_STRATEGY], "none");
    *options = (struct run_options){
        .gpu = {.device = args->value[FLAG_DEVICE], .timeout_s = DEFAULT_TIMEOUT_S},
        .strategy = finals_only ? NULL : args->value[FLAG_STRATEGY],
        .finals_only = finals_only,
        .force = args->value[FLAG_FORCE],
        .refine = args->value[FLAG_REFINE]};
    const bool ok = args_sizes(args, &options->sizes, &options->size_count, err) &&
                    args_mode(args, &options->gpu.mode, err) &&
                    args_seconds(args, FLAG_TIMEOUT, &options->gpu.timeout_s, err) &&
                    read_shard(args->value[FLAG_SHARD], &options->shard, err) &&
                    args_budget(args, &options->budget, err) &&
                    args_integer(args, FLAG_SEED, 0, (int64_t)1 << 53, &seed, err) &&
                    args_integer(args, FLAG_JOBS, 1, 250, &jobs, err);
    options->seed = (uint64_t)seed;
    options->jobs = (int)jobs;
    if (ok && !args->operand_count && !args->value[FLAG_REPLAY])
        return gt_fail(err,
                       "usage: gridtune run SCRIPT; try `gridtune run vadd.lua`, or see --help");
    return ok && (!args->operand_count || !args->value[FLAG_NAME] ||
                  gt_fail(err, "--name is for --replay with no script; a script names its kernel"));
}

/* A file from another tool may say neither how it was timed nor on what. */
static bool adopt_recording(struct args *args, struct recording *recording,
                            struct run_options *options, gt_error *err) {
    const char *device = wants_all(args) ? NULL : args->value[FLAG_DEVICE];
    size_t found = 0;
    options->recording = recording;
    if (!recording->definition && (args->value[FLAG_L2] || args->value[FLAG_CHAINED]))
        recording->mode = options->gpu.mode;
    if ((args->value[FLAG_L2] && recording->mode.warm != options->gpu.mode.warm) ||
        (options->gpu.mode.chained && !recording->mode.chained))
        return gt_fail(err, "%s was timed in the mode %s, not %s", recording->path,
                       mode_name(recording->mode), mode_name(options->gpu.mode));
    if (device && !recording->names_device)
        recording->device.name = device;
    if (device && !device_match(&recording->device, 1, device, &found, err))
        return gt_fail(err, "%s was recorded on %s, not on '%s'", recording->path,
                       recording->device.name, device);
    if (!recording->sizes[0].dim[0] && options->size_count > 1)
        return gt_fail(err, "%s holds one size; name just that with --sizes", recording->path);
    return true;
}

/* A T4 file names no kernel, so its own name, up to the first dot, stands in. */
static const char *choose_name(struct args *args, const struct recording *recording) {
    if (args->value[FLAG_NAME] || recording->kernel)
        return args->value[FLAG_NAME];
    const char *base = path_base(recording->path);
    const char *name = arena_own(&args->arena, mem_copy(base, 1 + strcspn(base + 1, ".")));
    console_noticef("%s names no kernel, so its results go under '%s'; --name sets it",
                    recording->path, name);
    return name;
}

static bool load(struct args *args, struct recording *recording, struct run_options *options,
                 struct job *job, gt_error *err) {
    const char *replay = args->value[FLAG_REPLAY];
    if ((args->operand_count && !open_script(args, job, err)) ||
        (replay && (!open_recording(replay, recording, err) ||
                    !adopt_recording(args, recording, options, err))))
        return false;
    if (replay && !recording->sizes[0].dim[0] && !options->sizes && job->size_count != 1) {
        console_noticef("%s names no size, so its results go under size 1; --sizes sets it",
                        replay);
        recording->sizes[0] = size_1d(1);
    }
    return args->operand_count || recording_job(recording, choose_name(args, recording), job, err);
}

static size_t count_evaluated(const struct fleet_result *result) {
    size_t evaluated = 0;
    for (size_t m = 0; m < result->model_count; m++)
        for (size_t i = 0; i < result->models[m].size_count; i++)
            evaluated += result->models[m].sizes[i].evaluated;
    return evaluated;
}

static bool explain_stop(const struct args *args, const struct fleet_result *result,
                         gt_error *err) {
    if (err->kind == ERROR_INTERRUPTED)
        return gt_fail_as(err, err->kind,
                          "stopped; the %sfinished trials are stored, and the same "
                          "command goes on from there",
                          result->model_count ? label_format("%zu ", count_evaluated(result)).text
                                              : "");
    if (err->kind != ERROR_NO_GPU || !text_starts_with(err->message, "no GPU"))
        return false;
    return gt_fail_as(err, err->kind,
                      "%s\nWithout one, `gridtune check %s` validates and compiles the script, and "
                      "--replay FILE takes the times from a recording:\n"
                      "    gridtune run vadd.lua --replay vadd-h100.json",
                      err->message, args->operands[0]);
}

/* The models that were tuned are shown even if another failed. */
static bool tune_all(struct args *args, struct job *job, const struct run_options *options,
                     struct fleet_result *result, gt_error *err) {
    const struct run_listener listener = {console_notice, console_progress};
    if (fleet_tune(job, args->value[FLAG_DB], options, listener, result, err))
        return true;
    gt_error lesser = {0};
    if (result->model_count)
        report_runs(args, result->models, result->model_count, true, &lesser);
    error_clear(&lesser);
    return false;
}

static bool tune(struct args *args, struct job *job, const struct run_options *options,
                 struct fleet_result *result, gt_error *err) {
    if (wants_all(args) && !options->recording)
        return tune_all(args, job, options, result, err);
    return run_tune(job, args->value[FLAG_DB], options,
                    (struct run_listener){console_notice, console_progress},
                    PUSH(result->models, result->model_count), err);
}

static bool run(struct args *args, gt_error *err) {
    const double started_s = clock_now_s();
    struct run_options options;
    struct recording recording = {0};
    struct job job = {0};
    struct fleet_result result = {0};
    console_catch_signals();
    bool ok = read_options(args, &options, err) && load(args, &recording, &options, &job, err) &&
              (tune(args, &job, &options, &result, err) || explain_stop(args, &result, err));
    ok = ok && report_runs(args, result.models, result.model_count, wants_all(args), err);
    if (ok && !args->value[FLAG_JSON]) {
        char *path = db_path(args->value[FLAG_DB]);
        text_addf(&args->out, "\n%zu new trials in %.1f s; the results are in %s\n",
                  count_evaluated(&result), clock_now_s() - started_s, path);
        free(path);
    }
    fleet_result_free(&result);
    script_close(&job);
    recording_free(&recording);
    return ok;
}

const struct command command_run = {
    .name = "run",
    .operands = "SCRIPT",
    .summary = "tune a script on the GPU, and store the winners",
    .details = "Compiles, verifies and times the script's variants at each size, and stores every "
               "trial.\nA rerun measures only what is new. With --replay, a results file needs no "
               "script.\n--device all tunes on every GPU at once. --strategy none tries nothing "
               "new, and only races\nthe finals that a merge left open.",
    .most_operands = 1,
    .flags = {FLAG_SIZES, FLAG_DEFINE, FLAG_DEVICE, FLAG_BUDGET, FLAG_STRATEGY, FLAG_SEED, FLAG_L2,
              FLAG_CHAINED, FLAG_REFINE, FLAG_TIMEOUT, FLAG_REPLAY, FLAG_NAME, FLAG_FORCE,
              FLAG_SHARD, FLAG_JOBS, FLAG_DB, FLAG_JSON},
    .run = run,
};
