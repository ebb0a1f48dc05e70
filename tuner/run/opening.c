#include "run/opening.h"

#include "base/clock.h"
#include "compile/outside.h"
#include "model/signature.h"
#include "run/budget/pace.h"
#include "run/journal.h"
#include "run/rating.h"

/* While the GPU works is the time to commit the trials before, and to keep the compilers fed. */
static bool while_waiting(void *context, gt_error *err) {
    struct session *session = context;
    return pace_check(session, err) && journal_save(session, false, err) &&
           (!session->toolchain.compiler || compiler_advance(session->toolchain.compiler, 0, err));
}

static void pass_notice(void *context, const char *text) {
    session_notice(context, "%s", text);
}

static bool open_code(struct session *session, const struct device *device, bool chained,
                      gt_error *err) {
    if (!codegen_open(&session->codegen, session->job, device, chained, err))
        return false;
    job_admit_sizes(session->job, session->sizes, session->size_count);
    return true;
}

static bool open_bench(struct session *session, gt_error *err) {
    const struct bench_listener listener = {session, while_waiting, pass_notice};
    const struct recording *recording = session->options->recording;
    const struct remote_options *gpu = &session->options->gpu;
    if (recording)
        return open_code(session, &recording->device,
                         recording->mode.chained && session->job->generator->chains, err) &&
               outside_count(&session->codegen, 0, err) &&
               replay_open(recording, &session->codegen, session->sizes, session->size_count,
                           listener, &session->bench, err);
    /* The script is checked first, so that its mistakes show on a machine with no GPU too. */
    if (!codegen_check(session->job, gpu->mode.chained, err) ||
        !remote_open(session->job, gpu, listener, &session->bench, err) ||
        !open_code(session, &session->bench->device, gpu->mode.chained, err) ||
        !outside_count(&session->codegen, session->bench->driver_version, err))
        return false;
    if (gpu->mode.chained && session->bench->device.arch < 90)
        session_notice(session, "this GPU is older than sm_90, so chained launches are plain ones");
    return true;
}

static void describe_series(struct session *session) {
    const struct job *job = session->job;
    const struct recording *recording = session->options->recording;
    struct arena *arena = &session->result->arena;
    const bool checked = job->reference != REFERENCE_NONE && !session->bench->unverified;
    *session->series = (struct series){
        .name = arena_string(arena, job->name),
        .definition = arena_string(arena, session->codegen.definition.hex),
        .fingerprint = arena_string(arena, job->fingerprint.hex),
        .kind = job->generator->name,
        .signature = arena_own(arena, signature_of(job->arguments, job->argument_count)),
        .types = arena_string(arena, job->types),
        .label = arena_string(arena, job->types),
        .lineage = arena_string(arena, session->codegen.lineage.hex),
        .objective = arena_string(arena, rating_objective(session)),
        .mode = recording ? recording->mode : session->options->gpu.mode,
        .checked = checked,
        .verified = checked,
        .device = session->bench->device};
    session->series->device.name = arena_string(arena, session->bench->device.name);
}

bool session_open_bench(struct session *session, gt_error *err) {
    pace_open(session);
    session->series = &session->result->series;
    session->facts.started_at_us = clock_unix_us();
    if (!open_bench(session, err))
        return false;
    const struct bench *bench = session->bench;
    session->facts.card = bench->uuid.text;
    session->facts.driver_release = bench->driver_release;
    if (bench->driver_version)
        session->facts.driver =
            arena_string(&session->arena, cuda_version_label(bench->driver_version).text);
    describe_series(session);
    for (size_t i = 0; i < session->codegen.notice_count; i++)
        session_notice(session, "%s", session->codegen.notices[i]);
    const struct run_options *options = session->options;
    session->toolchain = (struct toolchain){
        &session->codegen, session->bench, options->jobs,
        .options = {options->compile_timeout_s, options->budget.seconds, pace_check, session}};
    return true;
}

bool session_open(struct session *session, const char *db_path, gt_error *err) {
    if (!session_open_bench(session, err) || !db_open(db_path, DB_CREATE, &session->db, err))
        return false;
    session->rules = (struct rules){session->job, session->db, .series = session->series,
                                    .variants = &session->variants};
    db_begin_write(session->db);
    db_put_series(session->db, session->series, session->job);
    struct tuning *tunings = NULL;
    for (size_t i = db_tunings(session->db, session->series->id, &session->arena, &tunings);
         i-- > 0;)
        job_admit_sizes(session->job, &tunings[i].size, 1);
    variants_recall(&session->variants, session->db, session->series, &session->job->space);
    rules_open(&session->rules, session->sizes, session->size_count);
    return db_end(session->db, err);
}

void session_close(struct session *session) {
    toolchain_close(&session->toolchain);
    if (session->bench)
        session->bench->calls->close(session->bench);
    codegen_close(&session->codegen);
    db_close(session->db);
    variants_free(&session->variants);
    pace_close(&session->pace);
    rules_close(&session->rules);
    index_free(&session->blob_by_module);
    arena_free(&session->arena);
}
