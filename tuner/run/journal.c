/* A commit waits for the disk, which takes longer than many trials do. So quick trials are
 * committed together, ten times a second, and always before waiting on anything slow. */
#include "run/journal.h"

#include <stdlib.h>

#include "base/clock.h"
#include "db/choose.h"

static const double commit_interval_s = 0.1;

/* Code is kept for the fastest variants of each size, up to this much, so that any config worth a
 * pin or a fallback can be launched. */
enum { KEPT_CODE_BYTES = 8 << 20 };

/* A replay resumes only from the same recording. Other shares' trials are not in the pool, but
 * have not left the space. */
static bool is_usable(struct session *session, struct stage *stage,
                      const struct stored_trial *stored, uint64_t point, bool *usable,
                      gt_error *err) {
    *usable = false;
    if (!session->bench->live && !text_equal(stored->card, session->facts.card))
        return true;
    if (!session_owns(session, point))
        return session_allows(session, point, stage->tuning.size, usable, err);
    size_t position = SIZE_MAX;
    const bool ok =
        pool_extend(&stage->pool, point, &position, err); /* so --force tries it again */
    *usable = position != SIZE_MAX && !session->options->force;
    return ok;
}

bool journal_same_launch(const struct plan *stored, const struct plan *wanted) {
    struct plan fitted = *wanted;
    for (int i = 0; i < fitted.step_count; i++)
        if (fitted.steps[i].waves)
            fitted.steps[i].max_blocks = stored->steps[i].max_blocks;
    return memcmp(stored, &fitted, sizeof fitted) == 0;
}

static bool recall_trial(struct session *session, struct stage *stage,
                         const struct stored_trial *stored, gt_error *err) {
    struct variant *variant = variants_stored(&session->variants, stored->variant_id);
    bool usable = false;
    if (variant && !is_usable(session, stage, stored, variant->point, &usable, err))
        return false;
    const struct plan *plan = NULL;
    if (usable && !session_plan(session, false, variant->point, &plan, err))
        return false;
    if (!usable && stored->variant_id == stage->tuning.winner_id)
        stage->holder = variant;
    if (!usable || !journal_same_launch(stored->trial.plan, plan)) {
        stage->winner_has_left |=
            stored->variant_id == stage->tuning.winner_id && !session->options->force;
        if (stored->live)
            *PUSH(stage->retired, stage->retired_count) = stored->variant_id;
        stage->changed |= stored->live;
        return true;
    }
    struct entry *entry = stage_new_entry(stage, variant);
    *PUSH(stage->entries, stage->entry_count) = entry;
    entry->candidate.trial = stored->trial;
    entry->other_card = text_equal(stored->card, session->facts.card) ? NULL : stored->card;
    stage->changed |= !stored->live;
    return true;
}

bool journal_recall(struct session *session, struct stage *stage, gt_error *err) {
    struct stored_trial *trials = NULL;
    db_begin_read(session->db);
    db_tuning(session->db, session->series->id, stage->tuning.size, stage->tuning.layout,
              &stage->arena, &stage->tuning);
    stage->result->winner_before = stage->tuning.winner_id;
    /* Where nothing passed, the cause may have been the machine's or the deadline's: try again. */
    const bool hopeless = stage->tuning.settled && !stage->tuning.winner_id;
    const size_t trial_count = db_trials(session->db, stage->tuning.id, &stage->arena, &trials);
    bool ok = db_end(session->db, err);
    for (size_t i = 0; i < trial_count; i++) /* a pass may be about to undo one */
        session->failures_changed |=
            (session->options->force || hopeless) && trials[i].trial.outcome > TRIAL_NO_LAUNCH;
    for (size_t i = 0; ok && i < trial_count; i++)
        if (hopeless && trials[i].trial.outcome != TRIAL_OK)
            *PUSH(stage->retired, stage->retired_count) = trials[i].variant_id;
        else
            ok = recall_trial(session, stage, &trials[i], err);
    stage->first_unsaved = stage->entry_count;
    return ok;
}

static void put_entry(struct session *session, const struct stage *stage, struct entry *entry) {
    struct variant *variant = entry->variant;
    if (!variant->id) {
        struct config config;
        space_config(&session->job->space, variant->point, &config);
        variants_set_id(&session->variants, variant,
                        db_put_variant(session->db, session->series, &config,
                                       job_width(session->job, &config)));
        rules_store(&session->rules, variant->id, &config);
    }
    if (!variant->ranked)
        db_rank_variant(session->db, variant->id, job_complexity(session->job, variant->point),
                        variant->point);
    variant->ranked = true;
    db_put_trial(session->db, stage->tuning.id, variant->id, session->run_id, entry->ordinal,
                 &entry->candidate.trial);
    session->failures_changed |= entry->candidate.trial.outcome > TRIAL_NO_LAUNCH;
    entry->unsaved = false;
}

void journal_begin_write(struct session *session) {
    db_begin_write(session->db);
    db_require_stored(session->db, session->series, session->run_id, &session->facts);
}

static void open_write(struct session *session, struct stage *stage) {
    journal_begin_write(session);
    session->facts.nvrtc =
        *session->toolchain.version.text ? session->toolchain.version.text : NULL;
    if (!session->run_id)
        session->run_id = db_put_run(session->db, &session->facts);
    stage->tuning.id = db_put_tuning(session->db, session->series, &stage->tuning);
    db_describe_tuning(session->db, &stage->tuning);
}

static bool close_write(struct session *session, struct stage *stage, gt_error *err) {
    stage->first_unsaved = stage->entry_count;
    const bool ok = db_end(session->db, err);
    session->saved_at_s = clock_now_s();
    return ok;
}

bool journal_save(struct session *session, bool now, gt_error *err) {
    struct stage *stage = session->stage;
    if (!stage || stage->first_unsaved == stage->entry_count ||
        (!now && clock_now_s() < session->saved_at_s + commit_interval_s))
        return true;
    open_write(session, stage);
    for (size_t i = stage->first_unsaved; i < stage->entry_count; i++)
        if (stage->entries[i]->unsaved)
            put_entry(session, stage, stage->entries[i]);
    return close_write(session, stage, err);
}

bool journal_describe(struct session *session, const struct stage *stage, gt_error *err) {
    journal_begin_write(session);
    db_describe_tuning(session->db, &stage->tuning);
    return db_end(session->db, err);
}

void journal_put_binary(struct session *session, int64_t variant_id, const struct code *code,
                        struct target target) {
    const struct module *module = code->module;
    size_t blob_id = 0;
    if (!index_find(&session->blob_by_module, module->serial, &blob_id)) {
        blob_id = (size_t)db_put_blob(session->db, module->image, module->image_bytes);
        index_put(&session->blob_by_module, module->serial, blob_id);
    }
    char *entries = code_entries(code);
    const struct stored_code stored = {target.arch, target.suffix, entries,
                                       .blob_id = (int64_t)blob_id};
    db_put_code(session->db, session->series->id, variant_id, target.ptx ? "ptx" : "cubin",
                &stored);
    free(entries);
}

/* The binary is the very module that was verified and timed. */
static void put_code(struct session *session, struct variant *variant) {
    struct config config;
    struct program program = {0};
    space_config(&session->job->space, variant->point, &config);
    codegen_standalone(&session->codegen, &config, false, &program);
    struct text entries = {0};
    for (size_t i = 0; i < program.kernel_count; i++)
        text_join(&entries, "\n", program.kernels[i].name);
    const struct stored_code source = {
        .entry = entries.data,
        .blob_id = db_put_blob(session->db, program.source.data, program.source.length)};
    db_put_code(session->db, session->series->id, variant->id, "source", &source);
    journal_put_binary(session, variant->id, variant->code, session->toolchain.target);
    text_free(&entries);
    variant->has_code = variant->code_is_fresh = true;
    program_free(&program);
}

static int fastest_first(const void *a, const void *b) {
    const struct trial *x = &(*(struct entry *const *)a)->candidate.trial;
    const struct trial *y = &(*(struct entry *const *)b)->candidate.trial;
    return x->standing != y->standing ? ORDER(y->standing, x->standing)
                                      : ORDER(trial_cost(x), trial_cost(y));
}

static size_t code_bytes(const struct session *session, const struct variant *variant) {
    const struct module *module = variant->code->module;
    const char *source = session->codegen.expanded;
    return module->image_bytes / module->entry_count + (source ? strlen(source) : 4096);
}

/* Moves the entries whose code is to be kept to the front, with that code at hand, and counts them.
 * Trials from a run that was cut short have none stored yet. */
static bool gather_code(struct session *session, struct stage *stage, size_t *count,
                        gt_error *err) {
    mem_sort(stage->entries, stage->entry_count, sizeof(struct entry *), fastest_first);
    size_t bytes = 0;
    for (*count = 0; session->toolchain.compiler && *count < stage->entry_count; ++*count) {
        const struct trial *trial = &stage->entries[*count]->candidate.trial;
        struct variant *variant = stage->entries[*count]->variant;
        if (bytes > KEPT_CODE_BYTES && trial->standing == STANDING_DROPPED)
            break;
        if (trial->outcome != TRIAL_OK || (variant->has_code && !variant->code)) {
            bytes += trial->outcome == TRIAL_OK ? 16384 : 0;
            continue;
        }
        if (!toolchain_request(&session->toolchain, variant, err) ||
            !toolchain_wait(&session->toolchain, variant->code, err))
            return false;
        bytes += variant->code->state == CODE_READY ? code_bytes(session, variant) : 0;
    }
    return true;
}

bool journal_settle(struct session *session, struct stage *stage, const struct entry *winner,
                    gt_error *err) {
    size_t coded = 0;
    stage->result->raced = true;
    stage->result->failed = !winner;
    if (!winner && stage->winner_has_left) { /* a bad edit of the space must not cost it */
        stage->first_unsaved = 0;
        return journal_save(session, true, err);
    }
    if (!gather_code(session, stage, &coded, err)) {
        stage->first_unsaved = 0; /* they were sorted, so the unsaved ones may be anywhere */
        return false;
    }
    open_write(session, stage);
    db_clear_standings(session->db, stage->tuning.id);
    for (size_t i = 0; i < stage->retired_count; i++)
        db_set_live(session->db, stage->tuning.id, stage->retired[i], false);
    for (size_t i = 0; i < stage->entry_count; i++) {
        struct entry *entry = stage->entries[i];
        struct variant *variant = entry->variant;
        if (entry->unsaved)
            put_entry(session, stage, entry);
        else
            db_set_live(session->db, stage->tuning.id, variant->id, true);
        if (i < coded && entry->candidate.trial.outcome == TRIAL_OK && variant->code &&
            variant->code->state == CODE_READY && !variant->code_is_fresh &&
            (entry->checked || !variant->has_code))
            put_code(session, variant);
    }
    db_settle(session->db, session->series->id, stage->tuning.id, winner ? winner->variant->id : 0,
              stage->reference.trial.time_us);
    return close_write(session, stage, err);
}

static const struct size_result *find_result(const struct session *session, struct size size) {
    for (size_t i = 0; i < session->result->size_count; i++)
        if (size_equal(session->result->sizes[i].size, size))
            return &session->result->sizes[i];
    return NULL;
}

static bool has_failed(const struct run_result *result) {
    bool failed = false;
    for (size_t i = 0; i < result->size_count; i++)
        failed |= result->sizes[i].failed;
    return failed;
}

static bool find_allowed(struct session *session, struct size size,
                         const struct stored_trial *stored, bool *allowed, gt_error *err) {
    const struct variant *variant = variants_stored(&session->variants, stored->variant_id);
    struct config config;
    if (!variant)
        return true;
    space_config(&session->job->space, variant->point, &config);
    return job_allows(session->job, &config, &session->bench->device, size, allowed, err);
}

/* A config that has left the space answers nowhere, and one that has come back does again. But a
 * size that the run was asked for and did not get to keeps its winner, if it would have no other.
 */
static bool align_tuning(struct session *session, const struct tuning *tuning, gt_error *err) {
    const struct size_result *result = find_result(session, tuning->size);
    if (result && !result->skipped)
        return true;
    struct arena arena = {0};
    struct stored_trial *trials = NULL;
    const size_t count = db_trials(session->db, tuning->id, &arena, &trials);
    bool *allowed = arena_alloc(&arena, count, sizeof *allowed);
    bool ok = true, changed = false, may_change = !result || result->empty;
    for (size_t i = 0; ok && i < count; i++) {
        ok = find_allowed(session, tuning->size, &trials[i], &allowed[i], err);
        may_change |= allowed[i] && trials[i].trial.outcome == TRIAL_OK;
    }
    for (size_t i = 0; ok && may_change && i < count; i++)
        if (allowed[i] != trials[i].live) {
            db_set_live(session->db, tuning->id, trials[i].variant_id, allowed[i]);
            changed = true;
        }
    if (changed)
        db_reelect(session->db, session->series->id, tuning->id);
    arena_free(&arena);
    return ok;
}

/* The space of other strides is not at hand, but the script's constraint is. */
static void constrain_tuning(struct session *session, const struct tuning *tuning) {
    struct arena arena = {0};
    struct stored_trial *trials = NULL;
    bool changed = false;
    for (size_t i = db_trials(session->db, tuning->id, &arena, &trials); i-- > 0;)
        if (trials[i].live && rules_forbid(&session->rules, trials[i].config, tuning->size)) {
            db_set_live(session->db, tuning->id, trials[i].variant_id, false);
            changed = true;
        }
    if (changed)
        db_reelect(session->db, session->series->id, tuning->id);
    arena_free(&arena);
}

bool journal_conclude(struct session *session, gt_error *err) {
    struct arena arena = {0};
    struct tuning *tunings = NULL;
    journal_begin_write(session);
    const size_t count = db_tunings(session->db, session->series->id, &arena, &tunings);
    bool ok = true;
    const bool aligns = job_has_code(session->job) && !has_failed(session->result);
    for (size_t i = 0; ok && aligns && i < count; i++)
        if (*tunings[i].layout || session->job->layout_count)
            constrain_tuning(session, &tunings[i]);
        else
            ok = align_tuning(session, &tunings[i], err);
    if (session->failures_changed)
        db_choose_all(session->db, session->series->kernel_id);
    arena_free(&arena);
    if (!ok)
        db_abandon(session->db);
    return ok && db_end(session->db, err);
}
