#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "cli/cli.h"
#include "cli/notices.h"
#include "cli/outcome.h"
#include "cli/recorded.h"
#include "cli/several.h"
#include "exchange/read.h"
#include "lua/script.h"
#include "run/accept.h"
#include "run/budget/pace.h"
#include "run/multi_gpu/multi_gpu.h"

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

static bool read_options(struct args *args, double started_s, struct run_options *options,
                         gt_error *err) {
    int64_t seed = 0;
    const bool finals_only = text_equal(args->value[FLAG_STRATEGY], "none");
    *options = (struct run_options){.strategy = finals_only ? NULL : args->value[FLAG_STRATEGY],
                                    .finals_only = finals_only,
                                    .force = args->value[FLAG_FORCE],
                                    .refine = args->value[FLAG_REFINE]};
    const bool ok = args_bench(args, options, err) &&
                    read_shard(args->value[FLAG_SHARD], &options->shard, err) &&
                    args_budget(args, &options->budget, err) &&
                    args_integer(args, FLAG_SEED, 0, (int64_t)1 << 53, &seed, err);
    options->seed = (uint64_t)seed;
    options->budget.cutoff_s = pace_cutoff_s(started_s, options->budget.seconds);
    if (ok && args->value[FLAG_RECORDED] && (options->sizes || options->refine))
        return gt_fail(err, "--recorded tunes just the calls in its file, so leave out %s",
                       flag_name(args->value[FLAG_N] ? FLAG_N
                                 : options->sizes    ? FLAG_SIZES
                                                     : FLAG_REFINE));
    if (ok && !args->operand_count && (!args->value[FLAG_REPLAY] || args->value[FLAG_RECORDED]))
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

/* A recording is of one signature, so of several the one that it names is replayed. */
static bool find_recorded(struct args *args, const struct recording *recording, struct job *job,
                          gt_error *err) {
    bool ok = true;
    for (size_t i = 1;
         ok && i < job->combinations && !text_equal(recording->fingerprint, job->fingerprint.hex);
         i++) {
        script_close(job);
        ok = open_script(args, i, job, err);
    }
    if (ok && job->combinations > 1 && !recording->fingerprint)
        return gt_fail(err, "%s does not say which types it is for; name them with --types",
                       recording->path);
    job->combinations = 1;
    return ok;
}

static bool load(struct args *args, struct recording *recording, struct run_options *options,
                 struct job *job, gt_error *err) {
    const char *replay = args->value[FLAG_REPLAY];
    if ((args->operand_count && !open_script(args, 0, job, err)) ||
        (replay && (!open_recording(replay, recording, err) ||
                    !adopt_recording(args, recording, options, err) ||
                    !find_recorded(args, recording, job, err))))
        return false;
    if (replay && !recording->sizes[0].dim[0] && !options->sizes && job->size_count != 1) {
        console_noticef("%s names no size, so its results go under size 1; --sizes sets it",
                        replay);
        recording->sizes[0] = size_1d(1);
    }
    return args->operand_count || recording_job(recording, choose_name(args, recording), job, err);
}

static size_t count_evaluated(const struct multi_gpu_result *result) {
    size_t evaluated = 0;
    for (size_t m = 0; m < result->model_count; m++)
        for (size_t i = 0; i < result->models[m].size_count; i++)
            evaluated += result->models[m].sizes[i].evaluated;
    return evaluated;
}

static bool explain_stop(const struct args *args, const struct multi_gpu_result *result,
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
static bool tune(struct args *args, struct job *job, const struct run_options *options,
                 struct multi_gpu_result *result, json_t *signatures, gt_error *err) {
    const struct run_listener listener = {notices_add, console_progress};
    const char *db = args->value[FLAG_DB];
    const bool multi_gpu = wants_all(args) && !options->recording;
    const bool ok = multi_gpu ? multi_gpu_tune(job, db, options, listener, result, err)
                              : run_tune(job, db, options, listener,
                                         PUSH(result->models, result->model_count), err);
    for (size_t i = 0; i < result->model_count; i++) {
        result->models[i].of_shard = options->shard.count > 1;
        result->models[i].finals_only = options->finals_only;
    }
    if (ok)
        return report_runs(args, result->models, result->model_count, wants_all(args), signatures,
                           err);
    gt_error lesser = {0};
    if (multi_gpu && result->model_count)
        report_runs(args, result->models, result->model_count, true, signatures, &lesser);
    error_clear(&lesser);
    return explain_stop(args, result, err);
}

/* A replay has one combination and one batch, which are loaded already. */
static bool open_part(struct args *args, const struct batches *batches, size_t part,
                      struct job *job, struct run_options *options, gt_error *err) {
    if (!batches->count)
        return !part || reopen_script(args, part, job, err);
    if (!options->recording && !reopen_script(args, batches->items[part].combination, job, err))
        return false;
    batch_apply(batches, part, job, options);
    return true;
}

static bool check_time_left(double deadline_s, gt_error *err) {
    return deadline_s <= 0 || clock_now_s() < deadline_s ||
           gt_fail_as(err, ERROR_NO_RESULT,
                      "the time budget was spent, so the search is incomplete; give a longer "
                      "--budget");
}

/* A part is a signature, or a batch of recorded calls. Each has an equal share of the time that is
 * left. One with no winner does not stop the others. */
static void tune_parts(struct args *args, struct job *job, struct run_options options,
                       const struct batches *batches, double started_s, json_t *signatures,
                       struct multi_gpu_result *all, gt_error *err) {
    const bool several = job->combinations > 1;
    const size_t count = batches->count ? batches->count : MAX(job->combinations, 1);
    const double deadline_s = options.budget.seconds > 0 ? started_s + options.budget.seconds : 0;
    for (size_t i = 0; i < count && (!err->kind || err->kind == ERROR_NO_RESULT); i++) {
        struct multi_gpu_result result = {0};
        gt_error failure = {0};
        options.more_signatures = i + 1 < count;
        options.gpu.source = script_source(args, i);
        options.budget.seconds =
            deadline_s > 0 ? MAX((deadline_s - clock_now_s()) / (double)(count - i), 1e-3) : 0;
        if (!open_part(args, batches, i, job, &options, &failure) ||
            !args_objective(args, job, &failure) || (i && !check_time_left(deadline_s, &failure)) ||
            !tune(args, job, &options, &result, signatures, &failure))
            error_set(err, failure.kind, "%s%s%s%s", several ? "for " : "",
                      several && job->types ? job->types : "", several ? ": " : "",
                      failure.message);
        join_batches(signatures);
        for (size_t m = 0; m < result.model_count; m++)
            if (result.models[m].series.id)
                *PUSH(all->models, all->model_count) = result.models[m];
            else
                run_result_free(&result.models[m]);
        free(result.models);
        error_clear(&failure);
    }
}

static bool read_confirmer(const struct args *args, int *descriptor, gt_error *err) {
    int64_t given = -1;
    const bool ok = args_integer(args, FLAG_CONFIRM, 0, INT32_MAX, &given, err);
    *descriptor = (int)given;
    if (given >= 0 && !args->value[FLAG_JSON])
        return gt_fail(err,
                       "--confirm is for a program that reads the results, so it needs --json");
    return ok && (given < 0 || fcntl(*descriptor, F_GETFD) >= 0 ||
                  gt_fail(err, "--confirm: the file descriptor %d is not open", *descriptor));
}

/* The other program can load the definitions by their hashes meanwhile. */
static bool confirm(int descriptor, const json_t *signatures, gt_error *err) {
    char *question = json_dumps(signatures, JSON_COMPACT | JSON_ENSURE_ASCII), answer = 0;
    console_question(question);
    free(question);
    while (!message_ready(descriptor, 0.05))
        if (!stop_check(err))
            return false;
    return (read(descriptor, &answer, 1) == 1 && answer == 'y') ||
           gt_fail_as(err, ERROR_NO_RESULT, "the results were not confirmed");
}

/* `err` has the failure of a part, if there was one. */
static bool conclude(struct args *args, const struct multi_gpu_result *all, int confirmer,
                     const json_t *signatures, gt_error *err) {
    const char *db = args->value[FLAG_DB];
    if (!all->model_count || err->kind == ERROR_DATABASE)
        return false;
    if (confirmer >= 0 && (err->kind || !confirm(confirmer, signatures, err)))
        accept_none(db, all->models, all->model_count, err);
    else if (err->kind != ERROR_INTERRUPTED)
        accept_results(db, all->models, all->model_count, err->kind, notices_add, err);
    return !err->kind;
}

static bool run_one(struct args *args, const struct bench *host, gt_error *err) {
    const double started_s = clock_now_s();
    struct run_options options;
    struct recording recording = {0};
    struct job job = {0};
    struct batches batches = {0};
    struct multi_gpu_result all = {0};
    int confirmer = -1;
    json_t *signatures = json_array();
    notices_begin();
    console_catch_signals();
    bool ok = read_options(args, started_s, &options, err) &&
              read_confirmer(args, &confirmer, err) &&
              load(args, &recording, &options, &job, err) &&
              (!args->value[FLAG_RECORDED] || plan_recorded(args, &job, &options, &batches, err));
    if (ok) {
        options.gpu.host = host;
        tune_parts(args, &job, options, &batches, started_s, signatures, &all, err);
        ok = conclude(args, &all, confirmer, signatures, err);
    }
    json_object_set_new(json_array_get(signatures, 0), "notices", notices_end());
    json_finish_signatures(signatures, &args->out);
    if (ok && !args->value[FLAG_JSON]) {
        char *path = db_path(args->value[FLAG_DB]);
        text_addf(&args->out, "\n%s in %.1f s; the results are in %s\n",
                  label_count((long long)count_evaluated(&all), "new trial").text,
                  clock_now_s() - started_s, path);
        free(path);
    }
    script_close(&job);
    multi_gpu_result_free(&all);
    batches_free(&batches);
    recording_free(&recording);
    return ok;
}

/* Recorded calls change a job after it is read, which a host's worker would not see. */
static bool run(struct args *args, gt_error *err) {
    const bool shares = !args->value[FLAG_RECORDED] && !wants_all(args);
    return args->operand_count > 1 ? run_several(args, run_one, shares, err)
                                   : run_one(args, NULL, err);
}

const struct command command_run = {
    .name = "run",
    .operands = "SCRIPT...",
    .summary = "tune a script on the GPU, and store the winners",
    .details =
        "Compiles, verifies and times the script's variants at each size, and stores every "
        "trial. A rerun measures only what is new. Callers get a new definition only if "
        "every size that it tuned has a winner. Several scripts are tuned side by side, starting "
        "with the first, and share a time budget.\n\nWith --replay the times come from a "
        "results file, and the script is optional. --device all tunes on every GPU at once. "
        "--strategy none tries no new config; it only times the fastest ones against each "
        "other where no winner is settled, as after a merge.",
    .most_operands = SIZE_MAX,
    .flags = {FLAG_SIZES,   FLAG_N,       FLAG_RECORDED, FLAG_DEFINE, FLAG_TYPES, FLAG_OBJECTIVE,
              FLAG_DEVICE,  FLAG_BUDGET,  FLAG_STRATEGY, FLAG_SEED,   FLAG_L2,    FLAG_CHAINED,
              FLAG_REFINE,  FLAG_TIMEOUT, FLAG_REPLAY,   FLAG_NAME,   FLAG_FORCE, FLAG_SHARD,
              FLAG_CONFIRM, FLAG_JOBS,    FLAG_DB,       FLAG_JSON},
    .run = run,
};
