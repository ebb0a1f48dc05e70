/* Tunes one size: recalls its stored trials, runs the heats of what is new, then the final. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/process.h"
#include "run/session.h"
#include "search/race.h"

static bool filter_point(void *context, uint64_t point, bool *allowed, gt_error *err) {
    struct session *session = context;
    if (!stop_check(err) ||
        !session_allows(session, point, session->stage->tuning.size, allowed, err))
        return false;
    if (*allowed && !session_owns(session, point)) {
        *allowed = false;
        session->stage->elsewhere++;
    }
    return true;
}

static bool describe_tuning(const struct job *job, struct stage *stage, gt_error *err) {
    struct text counts = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < job->argument_count; i++) {
        const struct argument *argument = &job->arguments[i];
        int64_t count = 1;
        ok = argument->role == ROLE_SCALAR ||
             job->calls->count(job, i, stage->tuning.size, &count, err);
        text_addf(&counts, "%s%" PRId64, i ? "," : "", count);
        const int passes = role_is_pointer(argument->role) + (argument->role == ROLE_INOUT);
        stage->tuning.bytes += passes * count * argument->lanes * argument->type->bytes;
    }
    stage->tuning.counts = arena_own(&stage->arena, text_format("[%s]", text_view(&counts)));
    text_free(&counts);
    return ok;
}

struct entry *stage_new_entry(struct stage *stage, struct variant *variant) {
    struct entry *entry = arena_alloc(&stage->arena, 1, sizeof *entry);
    entry->variant = variant;
    entry->candidate = (struct candidate){.id = variant->number, .point = variant->point};
    return entry;
}

struct entry *stage_add_entry(struct stage *stage, struct variant *variant) {
    return *PUSH(stage->entries, stage->entry_count) = stage_new_entry(stage, variant);
}

static void skip(struct session *session, struct stage *stage, const char *reason) {
    stage->result->skipped = arena_string(&session->result->arena, reason);
}

bool stage_begin(struct session *session, struct stage *stage, gt_error *err) {
    if (stage->begun)
        return true;
    if (!toolchain_ready(session, err))
        return false;
    struct config first;
    space_config(&session->job->space, session->reference_point, &first);
    stage->reference.point = session->reference_point;
    stage->begun = true;
    stage->reference.code = session->reference;
    const bool has_reference = session->reference || !session->bench->live;
    stage->reference.trial.outcome = has_reference ? TRIAL_OK : TRIAL_NO_LAUNCH;
    const char *skipped = NULL;
    if ((session->reference &&
         !codegen_plan(&session->codegen, true, &first, &session->bench->device, stage->tuning.size,
                       &stage->reference.trial.plan, err)) ||
        !session->bench->calls->begin(session->bench, stage->tuning.size, session->support,
                                      has_reference ? &stage->reference : NULL, &skipped, err))
        return false;
    skip(session, stage, skipped);
    return true;
}

bool stage_check(struct session *session, struct entry *entry, gt_error *err) {
    struct candidate *candidate = &entry->candidate;
    struct config config;
    space_config(&session->job->space, candidate->point, &config);
    candidate->trial = (struct trial){0};
    candidate->width = codegen_width(&session->codegen, &config);
    if (!codegen_plan(&session->codegen, false, &config, &session->bench->device,
                      session->stage->tuning.size, &candidate->trial.plan, err) ||
        !toolchain_request(session, entry->variant, err))
        return false;
    const struct code *code = candidate->code = entry->variant->code;
    if ((code && !code_is_done(code) && !journal_save(session, false, err)) ||
        !toolchain_wait(session, code, err))
        return false;
    entry->checked = entry->unsaved = true;
    if (code && code->state == CODE_FAILED) {
        candidate->trial.outcome = TRIAL_NO_COMPILE;
        candidate->trial.detail = code->diagnosis;
        return true;
    }
    return session->bench->calls->verify(session->bench, candidate, err);
}

/* The lesser of two samples, since whatever disturbs one only ever adds time. */
static bool time_heat(struct session *session, struct stage *stage, struct candidate *candidate,
                      gt_error *err) {
    struct trial *trial = &candidate->trial;
    while (trial->outcome == TRIAL_OK &&
           (trial->samples == 0 ||
            (trial->samples == 1 && race_needs_second_sample(trial->time_us, stage->best_us)))) {
        if (!session->bench->calls->sample(session->bench, &candidate, 1, err))
            return false;
        trial->time_us =
            trial->samples++ ? MIN(trial->time_us, candidate->sample_us) : candidate->sample_us;
    }
    if (trial->outcome != TRIAL_OK)
        trial->time_us = 0;
    else if (stage->best_us == 0 || trial->time_us < stage->best_us)
        stage->best_us = trial->time_us;
    return true;
}

bool stage_heat(struct session *session, struct entry *entry, gt_error *err) {
    return stage_check(session, entry, err) &&
           time_heat(session, session->stage, &entry->candidate, err);
}

/* Sampling a vast space would miss most of what a recording holds, so there it lists its own. */
static bool fill_pool(struct session *session, struct pool *pool, gt_error *err) {
    enum { LISTED_FROM = 1 << 20 };
    const struct filter filter = {filter_point, session};
    const struct space *space = &session->job->space;
    const struct bench *bench = session->bench;
    if (bench->live || space_points(space) <= LISTED_FROM)
        return pool_build(pool, space, filter, session->options->seed, err);
    *pool = (struct pool){.space = space, .filter = filter};
    size_t position = 0;
    for (size_t i = 0; i < bench->point_count; i++)
        if (!pool_admit(pool, bench->points[i], &position, err))
            return false;
    pool->complete = true;
    return true;
}

static bool conclude(struct session *session, struct stage *stage, gt_error *err) {
    if (stage->result->skipped)
        return true;
    if (!stage->entry_count) {
        stage->result->idle = true;
        skip(session, stage,
             session->finals_only ? "it has no stored trials to race"
                                  : "none of its work falls to this shard");
        return true;
    }
    if (session->options->heats_only)
        return journal_save(session, true, err);
    return (!stage->changed && stage->tuning.settled) || final_run(session, stage, err);
}

static bool tune(struct session *session, struct stage *stage, double deadline_s, gt_error *err) {
    if (!describe_tuning(session->job, stage, err) || !fill_pool(session, &stage->pool, err))
        return false;
    if (stage->pool.count + stage->elsewhere == 0) {
        stage->result->empty = !session->uncovered;
        skip(session, stage,
             session->uncovered ? "the recording has no config of the space at this size"
                                : pool_emptiness(&stage->pool).text);
        return true;
    }
    if (session->uncovered && session->job->kind != KIND_IMPORTED &&
        session->result->size_count == 1)
        session_notice(session,
                       "%zu configs of the space are not in the recording, and are left out",
                       session->uncovered);
    const bool searches = stage->pool.count && !session->finals_only;
    return journal_recall(session, stage, err) &&
           (!searches || heats_run(session, stage, deadline_s, err)) &&
           conclude(session, stage, err);
}

bool stage_tune(struct session *session, struct size_result *result, double deadline_s,
                gt_error *err) {
    struct stage stage = {.tuning.size = result->size, .result = result};
    session->stage = &stage;
    session->uncovered = 0;
    session->progress.size = result->size;
    session->saved_at_s = clock_now_s();
    const bool ok = tune(session, &stage, deadline_s, err);
    gt_error later = {0};
    if (!ok && err->kind != ERROR_DATABASE)
        journal_save(session, true, &later);
    error_clear(&later);
    session->bench->calls->end(session->bench);
    session->stage = NULL;
    pool_free(&stage.pool);
    free(stage.entries);
    free(stage.retired);
    arena_free(&stage.arena);
    return ok;
}
