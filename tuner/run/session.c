#include "run/session.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/process.h"

void session_notice(struct session *session, const char *format, ...) {
    struct text text = {0};
    va_list args;
    va_start(args, format);
    text_addv(&text, format, args);
    va_end(args);
    session->listener.notice(text.data);
    text_free(&text);
}

void session_progress(struct session *session, const char *activity, size_t done, size_t total) {
    session->progress.activity = activity;
    session->progress.done = done;
    session->progress.total = total;
    session->listener.progress(&session->progress);
}

struct variant *session_variant(struct session *session, uint64_t point) {
    size_t position = session->variant_count;
    if (!index_find(&session->variant_by_point, point, &position)) {
        struct variant *variant = arena_alloc(&session->arena, 1, sizeof *variant);
        *variant = (struct variant){.point = point, .number = position + 1};
        *PUSH(session->variants, session->variant_count) = variant;
        index_put(&session->variant_by_point, point, position);
    }
    return session->variants[position];
}

struct variant *session_stored_variant(const struct session *session, int64_t id) {
    size_t position = 0;
    return index_find(&session->variant_by_id, (uint64_t)id, &position)
               ? session->variants[position]
               : NULL;
}

bool session_owns(const struct session *session, uint64_t point) {
    const struct run_options *options = session->options;
    return share_has(options->shard, point) &&
           share_has(options->card, share_renumber(options->shard, point));
}

bool session_allows(struct session *session, uint64_t point, struct size size, bool *allowed,
                    gt_error *err) {
    struct config config;
    space_config(&session->job->space, point, &config);
    if (!codegen_allows(&session->codegen, &config, &session->bench->device, size, allowed, err))
        return false;
    if (*allowed && !session->bench->calls->covers(session->bench, point, size)) {
        *allowed = false;
        session->uncovered++;
    }
    return true;
}

/* A slow trial is the time to commit the quick ones before it, and to keep the compilers fed. */
static bool while_waiting(void *context, gt_error *err) {
    struct session *session = context;
    return stop_check(err) && journal_save(session, true, err) &&
           (!session->compiler || compiler_advance(session->compiler, 0, err));
}

static void pass_notice(void *context, const char *text) {
    session_notice(context, "%s", text);
}

static bool open_bench(struct session *session, gt_error *err) {
    const struct bench_listener listener = {session, while_waiting, pass_notice};
    const struct recording *recording = session->options->recording;
    const struct remote_options *gpu = &session->options->gpu;
    if (recording)
        return codegen_open(&session->codegen, session->job, &recording->device,
                            recording->mode.chained && session->job->kind != KIND_OWN, err) &&
               replay_open(recording, &session->codegen, listener, &session->bench, err);
    /* The script is checked first, so that its mistakes show on a machine with no GPU too. */
    if (!codegen_check(session->job, gpu->mode.chained, err) ||
        !remote_open(session->job, gpu, listener, &session->bench, err) ||
        !codegen_open(&session->codegen, session->job, &session->bench->device, gpu->mode.chained,
                      err))
        return false;
    if (gpu->mode.chained && session->bench->device.arch < 90)
        session_notice(session, "this GPU is older than sm_90, so chained launches are plain ones");
    return true;
}

static void describe_series(struct session *session) {
    const struct job *job = session->job;
    const struct recording *recording = session->options->recording;
    struct arena *arena = &session->result->arena;
    *session->series =
        (struct series){.name = arena_string(arena, job->name),
                        .definition = arena_string(arena, session->codegen.definition.hex),
                        .fingerprint = arena_string(arena, job->fingerprint.hex),
                        .kind = job->kind,
                        .size_multiple = job->size_multiple,
                        .mode = recording ? recording->mode : session->options->gpu.mode,
                        .verified = job->reference != REFERENCE_NONE && !session->bench->unverified,
                        .device = session->bench->device};
    session->series->device.name = arena_string(arena, session->bench->device.name);
}

/* A stored config that is not in the space has no variant here. */
static void recall_variants(struct session *session) {
    struct arena arena = {0};
    struct stored_variant *stored = NULL;
    const size_t count = db_variants(session->db, session->series, &arena, &stored);
    for (size_t i = 0; i < count; i++) {
        struct config config;
        uint64_t point = 0;
        db_config(session->db, stored[i].config, &arena, &config);
        if (!space_point(&session->job->space, &config, &point))
            continue;
        struct variant *variant = session_variant(session, point);
        space_config(&session->job->space, point, &config);
        if (!text_equal(arena_own(&arena, config_json(&config)), stored[i].config))
            continue; /* 1 and 1.0 are equal, but not as macros */
        variant->id = stored[i].id;
        variant->has_code = stored[i].has_code;
        index_put(&session->variant_by_id, (uint64_t)variant->id, variant->number - 1);
    }
    arena_free(&arena);
}

bool session_open(struct session *session, const char *db_path, gt_error *err) {
    session->series = &session->result->series;
    session->facts.started_at_us = clock_unix_us();
    if (!open_bench(session, err) || !db_open(db_path, DB_CREATE, &session->db, err))
        return false;
    const struct bench *bench = session->bench;
    session->facts.card = bench->uuid.text;
    session->facts.driver_release = bench->driver_release;
    if (bench->driver_version)
        session->facts.driver =
            arena_string(&session->arena, cuda_version_label(bench->driver_version).text);
    describe_series(session);
    db_begin_write(session->db);
    db_put_series(session->db, session->series, session->job->arguments,
                  session->job->argument_count);
    recall_variants(session);
    return db_end(session->db, err);
}

void session_close(struct session *session) {
    compiler_close(session->compiler);
    if (session->bench)
        session->bench->calls->close(session->bench);
    nvrtc_close(&session->nvrtc);
    codegen_close(&session->codegen);
    db_close(session->db);
    free(session->variants);
    index_free(&session->variant_by_point);
    index_free(&session->variant_by_id);
    index_free(&session->blob_by_module);
    arena_free(&session->arena);
}
