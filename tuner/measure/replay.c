#include "measure/replay.h"

#include <stdlib.h>

#include "base/index.h"

struct replay {
    struct bench bench;
    const struct recording *recording;
    struct index by_point; /* from the job's points to the recording's configs */
    size_t size;
};

/* A recording of one size that it does not name stands for whichever the user says. */
static bool find_size(const struct recording *recording, struct size size, size_t *position) {
    for (*position = 0; *position < recording->size_count; ++*position)
        if (size_equal(recording->sizes[*position], size) || !recording->sizes[*position].dim[0])
            return true;
    return false;
}

static const struct recorded_config *find_config(const struct replay *replay, uint64_t point) {
    size_t position = 0;
    return index_find(&replay->by_point, point, &position) ? &replay->recording->configs[position]
                                                           : NULL;
}

static bool covers(struct bench *bench, uint64_t point, struct size size) {
    const struct replay *replay = (struct replay *)bench;
    const struct recorded_config *config = find_config(replay, point);
    size_t position = 0;
    return config && find_size(replay->recording, size, &position) &&
           config->cells[position].present;
}

static bool begin(struct bench *bench, struct size size, const struct code *support,
                  struct candidate *reference, const char **skipped, gt_error *err) {
    (void)support, (void)err;
    struct replay *replay = (struct replay *)bench;
    *skipped = find_size(replay->recording, size, &replay->size) ? NULL : "the recording lacks it";
    if (reference && !*skipped && replay->recording->naive_us[replay->size] <= 0)
        reference->trial.outcome = TRIAL_NO_LAUNCH;
    return true;
}

static bool verify(struct bench *bench, struct candidate *candidate, gt_error *err) {
    (void)err;
    const struct replay *replay = (struct replay *)bench;
    const struct recorded_config *config = find_config(replay, candidate->point);
    const struct recorded_cell *cell = &config->cells[replay->size];
    candidate->trial = (struct trial){.outcome = cell->outcome,
                                      .detail = cell->outcome == TRIAL_OK ? NULL : "as recorded",
                                      .spread = cell->spread,
                                      .plan = candidate->trial.plan,
                                      .registers = config->registers,
                                      .blocks_per_sm = config->blocks_per_sm};
    plan_fit(&candidate->trial.plan, (int64_t)config->blocks_per_sm * bench->device.sm_count);
    return true;
}

static bool sample(struct bench *bench, struct candidate *const *candidates, size_t count,
                   gt_error *err) {
    (void)err;
    const struct replay *replay = (struct replay *)bench;
    for (size_t i = 0; i < count; i++)
        candidates[i]->sample_us =
            candidates[i]->id == 0
                ? replay->recording->naive_us[replay->size]
                : find_config(replay, candidates[i]->point)->cells[replay->size].time_us;
    return true;
}

static void do_nothing(struct bench *bench) {
    (void)bench;
}

static void close_replay(struct bench *bench) {
    index_free(&((struct replay *)bench)->by_point);
    free(bench->points);
    free(bench);
}

/* A parameter with one value may be left out on either side. */
static bool check_axes(const struct space *has, const struct space *other, const char *has_name,
                       const char *other_name, gt_error *err) {
    for (size_t i = 0; i < has->count; i++)
        if (has->axes[i].count > 1 && !space_find(other, has->axes[i].name))
            return gt_fail(err, "%s varies '%s', which %s lacks", has_name, has->axes[i].name,
                           other_name);
    return true;
}

static void map_points(struct replay *replay, const struct space *space) {
    const struct recording *recording = replay->recording;
    for (size_t i = 0; i < recording->config_count; i++) {
        struct config recorded;
        uint64_t point = 0;
        space_config(&recording->space, recording->configs[i].point, &recorded);
        if (space_place(space, &recorded, &point)) {
            index_put(&replay->by_point, point, i);
            *PUSH(replay->bench.points, replay->bench.point_count) = point;
        }
    }
}

bool replay_open(const struct recording *recording, const struct codegen *codegen,
                 struct bench_listener listener, struct bench **bench, gt_error *err) {
    static const struct bench_calls calls = {covers, do_nothing, begin,      verify,
                                             sample, do_nothing, do_nothing, close_replay};
    const struct job *job = codegen->job;
    struct replay *replay = mem_alloc(1, sizeof *replay);
    replay->recording = recording;
    replay->bench =
        (struct bench){.calls = &calls,
                       .device = recording->device,
                       .uuid = recording->card,
                       .unverified = !text_equal(recording->definition, codegen->definition.hex),
                       .listener = listener};
    *bench = &replay->bench;
    const bool scripted = job->kind != KIND_IMPORTED;
    if (scripted && recording->fingerprint &&
        !text_equal(recording->fingerprint, job->fingerprint.hex))
        return gt_fail(err,
                       "%s was recorded for another kernel than %s defines: its name, code or "
                       "arguments differ",
                       recording->path, job->path);
    if (!check_axes(&job->space, &recording->space, job->path, recording->path, err) ||
        !check_axes(&recording->space, &job->space, recording->path, job->path, err))
        return false;
    if (scripted && replay->bench.unverified)
        listener.notice(listener.context, "the recording is not of this very code, so the results "
                                          "are labelled unverified");
    map_points(replay, &job->space);
    return true;
}

static bool allows_all(const struct job *job, const struct config *config,
                       const struct device *device, struct size size, bool *allowed,
                       gt_error *err) {
    (void)job, (void)config, (void)device, (void)size, (void)err;
    return *allowed = true;
}

/* Kernel Tuner's names give the block. Its caches do not say what the grid was. */
static bool plan_by_names(const struct job *job, bool of_reference, const struct config *config,
                          const struct device *device, struct size size, struct plan *plan,
                          gt_error *err) {
    (void)job, (void)of_reference, (void)device, (void)size, (void)err;
    *plan = (struct plan){0};
    for (int d = 0; d < 3 && config_find(config, "block_size_x"); d++) {
        const struct value *value =
            config_find(config, label_format("block_size_%c", 'x' + d).text);
        plan->block[d] =
            value && value->integer > 0 && value->integer <= 1 << 20 ? value->integer : 1;
    }
    return true;
}

bool recording_job(const struct recording *recording, const char *name, struct job *job,
                   gt_error *err) {
    static const struct job_calls calls = {.allows = allows_all, .plan = plan_by_names};
    *job = (struct job){.name = name ? name : recording->kernel,
                        .path = recording->path,
                        .kind = KIND_IMPORTED,
                        .sizes = recording->sizes,
                        .size_count = recording->sizes[0].dim[0] ? recording->size_count : 0,
                        .space = recording->space,
                        .has_space = true,
                        .reference = REFERENCE_NONE,
                        .calls = &calls};
    if (!job->name)
        return gt_fail(err, "%s names no kernel; give one with --name", recording->path);
    /* With no code to go by, the same parameters make the same kernel. */
    struct hash hash = hash_start();
    hash_string(&hash, job->name);
    for (size_t i = 0; i < job->space.count; i++)
        hash_string(&hash, job->space.axes[i].name);
    job->fingerprint = hash_digest(&hash);
    return true;
}
