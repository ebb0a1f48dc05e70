#include "run/retime.h"

#include <math.h>
#include <stdlib.h>

#include "base/process.h"
#include "run/journal.h"
#include "run/opening.h"
#include "run/trial.h"
#include "search/race.h"

enum { MOST_MEASUREMENTS = 3, SLOW_SAMPLES = 5, SLOW_US = 2000 };

/* No spread tells how two cards of one model differ, nor two hosts in the gap between launches. */
static const double least_limit = 0.05, least_limit_us = 0.25, spreads_in_limit = 3;

/* A winner, with what it takes to try it. */
struct subject {
    size_t position;                     /* in the retiming */
    struct variant *builds[BUILD_COUNT]; /* NULL if there is no such code */
};

struct round {
    struct session session;
    struct retiming *retiming;
    struct subject *subjects;
    size_t count;
    size_t variant_count;
};

double retimed_change(const struct retimed *winner, enum build build) {
    const double us = winner->builds[build].time_us;
    return us > 0 ? us / winner->before.time_us - 1 : 0;
}

enum retime_status retimed_status(const struct retimed *winner) {
    double worst = -1;
    for (enum build build = 0; build < BUILD_COUNT; build++) {
        if (winner->builds[build].outcome != TRIAL_OK)
            return RETIME_FAILED;
        if (winner->builds[build].time_us > 0)
            worst = MAX(worst, retimed_change(winner, build));
    }
    return winner->skipped          ? RETIME_SKIPPED
           : worst > winner->limit  ? RETIME_SLOWER
           : worst < -winner->limit ? RETIME_FASTER
                                    : RETIME_SAME;
}

static double limit_of(const struct retimed *winner) {
    const double spread = MAX(winner->builds[0].spread, winner->builds[1].spread);
    return fmax(fmax(least_limit, least_limit_us / winner->before.time_us),
                spreads_in_limit * hypot(winner->before.spread, spread));
}

/* Each has a number of its own, since the bench knows a kernel by that. */
static struct variant *new_variant(struct round *round, uint64_t point, const struct code *code) {
    const struct variant variant = {.point = point, .number = ++round->variant_count, .code = code};
    return arena_own(&round->session.arena, mem_copy(&variant, sizeof variant));
}

static const struct code *load_binary(struct session *session, const struct retimed *winner) {
    struct arena *arena = &session->arena;
    const int64_t series = winner->series.id, variant = winner->tuning.winner_id;
    struct stored_code stored = db_code(session->db, series, variant, "cubin", arena);
    if (!stored.data)
        stored = db_code(session->db, series, variant, "ptx", arena);
    if (!stored.data)
        return NULL;
    struct module *module = arena_alloc(arena, 1, sizeof *module);
    *module = (struct module){.serial = ~(uint64_t)(uintptr_t)module, /* compilers count from 1 */
                              .image = stored.data,
                              .image_bytes = stored.bytes};
    for (char *rest = arena_string(arena, stored.entry); rest;)
        PUSH(module->entries, module->entry_count)->name = strsep(&rest, "\n");
    const struct code code = {.state = CODE_READY,
                              .module = module,
                              .entries = arena_own(arena, module->entries),
                              .entry_count = module->entry_count};
    return arena_own(arena, mem_copy(&code, sizeof code));
}

/* The space and the launch are no part of the definition, so they may have changed since. */
static bool enlist(struct round *round, struct retimed *winner, gt_error *err) {
    struct session *session = &round->session;
    struct config config;
    struct plan plan;
    uint64_t point = 0;
    bool allowed = false;
    db_config(session->db, winner->config, &session->arena, &config);
    if (space_point(&session->job->space, &config, &point) &&
        !session_allows(session, point, winner->tuning.size, &allowed, err))
        return false;
    if (!allowed) {
        winner->skipped = "its config is no longer in the script's space";
        return true;
    }
    space_config(&session->job->space, point, &config);
    if (!job_plan(session->job, false, &config, &session->bench->device, winner->tuning.size, &plan,
                  err))
        return false;
    if (!journal_same_launch(winner->before.plan, &plan)) {
        winner->skipped = "the script now launches its config in another way";
        return true;
    }
    const struct code *binary = load_binary(session, winner);
    *PUSH(round->subjects, round->count) = (struct subject){
        (size_t)(winner - round->retiming->winners),
        {binary ? new_variant(round, point, binary) : NULL, new_variant(round, point, NULL)}};
    return true;
}

static bool recall_winner(struct round *round, const struct series *series, struct size size,
                          gt_error *err) {
    struct retiming *retiming = round->retiming;
    struct db *db = round->session.db;
    const struct given_layout *layout = job_layout(round->session.job, size);
    struct tuning tuning = {0};
    struct stored_trial *trials = NULL;
    db_tuning(db, series->id, size, layout ? layout->json : NULL, &retiming->arena, &tuning);
    for (size_t i = db_trials(db, tuning.id, &round->session.arena, &trials); i-- > 0;) {
        if (trials[i].variant_id != tuning.winner_id || !(trials[i].trial.time_us > 0))
            continue;
        struct retimed *winner = PUSH(retiming->winners, retiming->count);
        *winner = (struct retimed){
            *series, tuning, arena_string(&retiming->arena, trials[i].config),
            .before = trials[i].trial, .then = db_winner_toolchain(db, &tuning, &retiming->arena)};
        return enlist(round, winner, err);
    }
    return true;
}

static bool recall_series(struct round *round, const struct series *series, gt_error *err) {
    const struct session *session = &round->session;
    const struct series *wanted = session->series;
    if (!device_same_model(&series->device, &wanted->device) ||
        mode_name(series->mode) != mode_name(wanted->mode) ||
        !text_equal(series->signature, wanted->signature))
        return true;
    if (!text_equal(series->definition, wanted->definition))
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "the winners of '%s' (%s) are of other code than %s gives now; use the "
                          "script, the -D options and the gridtune that tuned them, or tune again",
                          series->name, mode_name(series->mode), session->job->path);
    for (size_t i = 0; i < session->size_count; i++)
        if (!recall_winner(round, series, session->sizes[i], err))
            return false;
    return true;
}

static bool recall(struct round *round, gt_error *err) {
    bool ok = true;
    db_begin_read(round->session.db);
    for (size_t i = 0; ok && i < round->retiming->series_count; i++)
        ok = recall_series(round, &round->retiming->series[i], err);
    return db_end(round->session.db, err) && ok;
}

/* The builds take turns, so that a drift of the clocks meets both. */
static bool take_samples(struct session *session, struct entry *const *entries, size_t count,
                         int samples, gt_error *err) {
    struct runner runners[BUILD_COUNT] = {0};
    for (int sample = 0; sample < samples; sample++)
        for (size_t i = 0; i < count; i++) {
            struct candidate *candidate = &entries[i]->candidate;
            if (candidate->trial.outcome != TRIAL_OK)
                continue;
            if (!stop_check(err) ||
                !session->bench->calls->sample(session->bench, &candidate, 1, err))
                return false;
            runner_add_sample(&runners[i], candidate->sample_us);
            const bool passed = candidate->trial.outcome == TRIAL_OK;
            candidate->trial.time_us = passed ? runners[i].time_us : 0;
            candidate->trial.spread = passed ? runners[i].spread : 0;
        }
    return true;
}

/* The least time stands, since whatever disturbs a measurement only ever adds to it. */
static void keep_trial(struct retiming *retiming, const struct trial *trial, struct trial *kept) {
    if (kept->time_us > 0 && trial->time_us > kept->time_us)
        return;
    *kept = *trial;
    kept->detail = arena_string(&retiming->arena, trial->detail);
    kept->plan = NULL;
}

static bool try_builds(struct round *round, const struct subject *subject, struct retimed *winner,
                       gt_error *err) {
    struct session *session = &round->session;
    const enum build first = subject->builds[BUILD_STORED] ? BUILD_STORED : BUILD_RECOMPILED;
    struct entry *entries[BUILD_COUNT] = {0};
    for (enum build build = first; build < BUILD_COUNT; build++) {
        entries[build] = stage_new_entry(session->stage, subject->builds[build]);
        if (!trial_check(session, entries[build], err))
            return false;
    }
    if (!take_samples(session, entries + first, BUILD_COUNT - first,
                      winner->before.time_us < SLOW_US ? RACE_MAX_SAMPLES : SLOW_SAMPLES, err))
        return false;
    for (enum build build = first; build < BUILD_COUNT; build++)
        keep_trial(round->retiming, &entries[build]->candidate.trial, &winner->builds[build]);
    winner->measurements++;
    winner->verified = session->series->checked && session->stage->tuning.telling != TELLING_NO;
    winner->limit = round->retiming->threshold < 0 ? limit_of(winner) : round->retiming->threshold;
    return true;
}

static bool measure(struct round *round, const struct subject *subject, gt_error *err) {
    struct session *session = &round->session;
    struct retimed *winner = &round->retiming->winners[subject->position];
    struct size_result result = {.size = winner->tuning.size};
    struct stage stage = {.tuning = winner->tuning, .result = &result};
    session->stage = &stage;
    session->progress.size = result.size;
    session->progress.size_number = (size_t)(subject - round->subjects) + 1;
    session->progress.size_count = round->count;
    session_progress(session, winner->measurements ? "timing once more" : "timing", 0, 0);
    const bool ok = trial_prepare(session, &stage, err) &&
                    (result.skipped || try_builds(round, subject, winner, err));
    winner->skipped = arena_string(&round->retiming->arena, result.skipped);
    session->bench->calls->end(session->bench);
    session->stage = NULL;
    arena_free(&stage.arena);
    return ok;
}

/* A suspect waits for all the others, so that what disturbed it has time to pass. */
static bool measure_all(struct round *round, gt_error *err) {
    const struct subject *end = round->subjects + round->count;
    for (const struct subject *subject = round->subjects; subject < end; subject++)
        if (!toolchain_request(&round->session.toolchain, subject->builds[BUILD_RECOMPILED], err))
            return false;
    for (int pass = 0; pass < MOST_MEASUREMENTS; pass++)
        for (const struct subject *subject = round->subjects; subject < end; subject++) {
            const struct retimed *winner = &round->retiming->winners[subject->position];
            if ((!pass || retimed_status(winner) == RETIME_SLOWER) && !measure(round, subject, err))
                return false;
        }
    return true;
}

static void note_toolchain(struct round *round, size_t first) {
    struct session *session = &round->session;
    struct retiming *retiming = round->retiming;
    toolchain_find(&session->toolchain); /* in case nothing was compiled */
    const char *release = session->bench->driver_release;
    const struct stored_toolchain now = {
        arena_string(&retiming->arena, session->toolchain.version.text),
        arena_string(&retiming->arena, cuda_version_label(session->bench->driver_version).text),
        arena_string(&retiming->arena, release ? release : "")};
    for (size_t i = first; i < retiming->count; i++)
        retiming->winners[i].now = now;
    retiming->device_name = arena_string(&retiming->arena, session->bench->device.name);
}

bool retime(struct job *job, struct db *db, const struct run_options *options,
            struct run_listener listener, struct retiming *retiming, gt_error *err) {
    struct run_result result = {0};
    struct round round = {{job, options, listener, &result, .db = db}, .retiming = retiming};
    struct session *session = &round.session;
    const size_t first = retiming->count;
    session->sizes = arena_own(&session->arena,
                               mem_copy(options->sizes, options->size_count * sizeof(struct size)));
    session->size_count = sizes_sort(session->sizes, options->size_count);
    const bool ok =
        session_open_bench(session, err) && recall(&round, err) && measure_all(&round, err);
    if (ok)
        note_toolchain(&round, first);
    session->db = NULL;
    session_close(session);
    free(round.subjects);
    arena_free(&result.arena);
    return ok;
}

void retiming_free(struct retiming *retiming) {
    free(retiming->winners);
    arena_free(&retiming->arena);
}
