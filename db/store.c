#include "db/store.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "db/choose.h"
#include "db/structs.h"
#include "model/fields.h"

void db_put_series(struct db *db, struct series *series, const struct job *job) {
    char *contract = fields_json(contract_fields, &job->contract);
    struct device *d = &series->device;
    d->id =
        RUN(db, "put_device", TEXT(d->name), INT(d->arch), INT(d->sm_count),
            INT(device_memory_gib(d)), TEXT(origin_names[d->origin]), INT(d->memory_bytes),
            INT(d->l2_bytes), REAL(d->peak_gbps), INT(d->threads_per_sm), INT(d->shared_per_block));
    series->kernel_id =
        RUN(db, "put_kernel", TEXT(series->name), TEXT(series->definition),
            TEXT(series->fingerprint), TEXT(series->kind), INT(job->contract.multiple[0]),
            TEXT(series->signature), TEXT(series->types), TEXT(series->lineage), TEXT(contract));
    free(contract);
    for (size_t i = 0; i < job->argument_count; i++) {
        const struct argument *a = &job->arguments[i];
        RUN(db, "put_argument", INT(series->kernel_id), INT(i), TEXT(a->name),
            TEXT(role_names[a->role]), TEXT(a->type->name), INT(a->lanes), INT(a->align),
            TEXT(a->dim_names));
    }
    series->id = RUN(db, "put_series", INT(series->kernel_id), INT(d->id),
                     TEXT(mode_name(series->mode)), INT(series->checked), TEXT(series->objective));
}

int64_t db_put_run(struct db *db, const struct run_facts *facts) {
    return RUN(db, "put_run", INT(facts->started_at_us), TEXT(facts->card), TEXT(facts->driver),
               TEXT(facts->nvrtc), TEXT(GRIDTUNE_VERSION), TEXT(facts->driver_release),
               INT(clock_unix_us()));
}

void db_require_stored(struct db *db, const struct series *series, int64_t run_id,
                       const struct run_facts *facts) {
    const bool stored = RUN(db, "still_stored", INT(series->id), INT(series->kernel_id),
                            TEXT(series->definition), INT(series->device.id),
                            TEXT(mode_name(series->mode)), INT(run_id), INT(facts->started_at_us));
    if (!stored && !db_has_failed(db))
        error_set(&db->failure, ERROR_DATABASE,
                  "the results for '%s' were deleted during this run; run it again", series->name);
}

int64_t db_put_tuning(struct db *db, const struct series *series, const struct tuning *tuning) {
    return RUN(db, "put_tuning", INT(series->id), DIMS(tuning->size.dim),
               INT(size_elements(tuning->size)), TEXT(tuning->counts), INT(tuning->bytes),
               TEXT(tuning->layout), TEXT(tuning->strides));
}

void db_describe_tuning(struct db *db, const struct tuning *tuning) {
    RUN(db, "describe_tuning", INT(tuning->id), INT(tuning->telling), INT(tuning->allowed),
        INT(tuning->wanted), INT(tuning->bytes));
}

bool db_put_rule(struct db *db, int64_t variant_id, const struct rule *rule) {
    char *json = structs_rule_json(rule);
    const bool changed = RUN(db, "put_rule", INT(variant_id), TEXT(json));
    free(json);
    return changed;
}

int64_t db_put_variant(struct db *db, const struct series *series, const struct config *config,
                       int width) {
    char *json = config_json(config);
    const int64_t id = RUN(db, "put_variant", INT(series->kernel_id), TEXT(json), INT(width));
    free(json);
    return id;
}

void db_rank_variant(struct db *db, int64_t variant_id, uint64_t complexity, uint64_t position) {
    RUN(db, "rank_variant", INT(variant_id), INT(complexity), INT(position));
}

void db_put_trial(struct db *db, int64_t tuning_id, int64_t variant_id, int64_t run_id,
                  size_t ordinal, const struct trial *trial) {
    const int64_t plan_id = structs_put_plan(db, trial->plan);
    const struct trial *rated = trial->outcome == TRIAL_OK ? trial : &(struct trial){0};
    const double value = fmin(fmax(rated->value, -1e300), 1e300); /* JSON has no infinity */
    RUN(db, "put_trial", INT(tuning_id), INT(variant_id), INT(run_id),
        TEXT(outcome_names[trial->outcome]), TEXT(trial->detail),
        REAL(trial->outcome == TRIAL_OK ? trial->time_us : NAN), REAL(trial->spread),
        INT(trial->samples), INT(trial->standing), INT(plan_id), INT(trial->registers),
        INT(trial->blocks_per_sm), INT(trial->conditions.busy), INT(trial->conditions.throttled),
        INT(trial->conditions.sm_mhz), INT(trial->conditions.memory_mhz), REAL(rated->cost),
        INT(ordinal), INT(rated->basis == BASIS_ESTIMATE),
        REAL(rated->basis == BASIS_VALUE ? value : NAN), REAL(rated->draw.energy_uj),
        REAL(rated->draw.watts), REAL(rated->noise));
    db_set_live(db, tuning_id, variant_id, true);
}

void db_set_live(struct db *db, int64_t tuning_id, int64_t variant_id, bool live) {
    RUN(db, "set_live", INT(tuning_id), INT(variant_id), INT(live));
}

void db_clear_standings(struct db *db, int64_t tuning_id) {
    RUN(db, "clear_standings", INT(tuning_id));
}

int64_t db_put_blob(struct db *db, const void *data, size_t bytes) {
    const struct digest digest = digest_of(data, bytes);
    const int64_t id = RUN(db, "find_blob", TEXT(digest.hex));
    return id ? id : RUN(db, "put_blob", TEXT(digest.hex), BLOB(data, bytes));
}

void db_put_code(struct db *db, int64_t series_id, int64_t variant_id, const char *format,
                 const struct stored_code *code) {
    const char suffix[] = {code->suffix, 0};
    RUN(db, "put_code", INT(series_id), INT(variant_id), TEXT(format), INT(code->arch),
        TEXT(code->entry), INT(code->blob_id), INT(clock_unix_us()), TEXT(suffix));
}

int64_t db_fastest(struct db *db, int64_t tuning_id) {
    return RUN(db, "fastest", INT(tuning_id));
}

void db_settle(struct db *db, int64_t series_id, int64_t tuning_id, int64_t winner_id,
               double naive_us) {
    RUN(db, "settle", INT(tuning_id), INT(winner_id), REAL(naive_us), INT(clock_unix_us()));
    RUN(db, "clear_choices", INT(tuning_id));
    db_choose(db, series_id, tuning_id);
}

void db_reinstate(struct db *db, int64_t series_id, int64_t tuning_id, int64_t winner_id) {
    db_set_live(db, tuning_id, winner_id, true);
    RUN(db, "reinstate", INT(tuning_id), INT(winner_id));
    RUN(db, "clear_choices", INT(tuning_id));
    db_choose(db, series_id, tuning_id);
}

void db_reelect(struct db *db, int64_t series_id, int64_t tuning_id) {
    RUN(db, "reelect", INT(tuning_id));
    RUN(db, "clear_choices", INT(tuning_id));
    db_choose(db, series_id, tuning_id);
}

void db_make_current(struct db *db, int64_t series_id, bool chosen) {
    RUN(db, "make_current", INT(series_id), INT(clock_unix_us()), INT(chosen));
}

size_t db_unported(struct db *db, int64_t series_id, int64_t **variant_ids) {
    size_t count = 0;
    *variant_ids = NULL;
    for (struct rows rows = SELECT(db, "unported_variants", INT(series_id)); rows_next(&rows);)
        *PUSH(*variant_ids, count) = rows_int(&rows);
    return count;
}
