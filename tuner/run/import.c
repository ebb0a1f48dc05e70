#include "run/import.h"

#include <stdlib.h>

#include "base/clock.h"
#include "db/store.h"

static struct trial trial_of(const struct job *job, const struct config *config,
                             const struct recorded_config *recorded, size_t size,
                             struct plans *plans) {
    const struct recorded_cell *cell = &recorded->cells[size];
    struct plan plan;
    job_plan(job, false, config, NULL, size_1d(1), &plan, NULL);
    return (struct trial){.outcome = cell->outcome,
                          .time_us = cell->time_us,
                          .cost = cell->cost,
                          .spread = cell->spread,
                          .samples = cell->outcome == TRIAL_OK,
                          .plan = plans_keep(plans, &plan),
                          .registers = recorded->registers,
                          .blocks_per_sm = recorded->blocks_per_sm};
}

/* Whether it has a winner, or no trials. */
static bool import_size(struct db *db, struct import *import, const struct series *series,
                        int64_t run_id, size_t size, struct plans *plans) {
    const struct recording *recording = &import->recording;
    const int64_t tuning_id =
        db_put_tuning(db, series, &(struct tuning){.size = recording->sizes[size], .counts = "[]"});
    const size_t before = import->trial_count;
    for (size_t i = 0; i < recording->config_count; i++) {
        const struct recorded_config *recorded = &recording->configs[i];
        if (!recorded->cells[size].present)
            continue;
        struct config config;
        space_config(&recording->space, recorded->point, &config);
        const struct trial trial = trial_of(&import->job, &config, recorded, size, plans);
        db_put_trial(db, tuning_id, db_put_variant(db, series, &config, 1), run_id, i, &trial);
        import->trial_count++;
    }
    const int64_t winner_id = db_fastest(db, tuning_id);
    db_settle(db, series->id, tuning_id, winner_id, recording->naive_us[size]);
    return winner_id || import->trial_count == before;
}

static bool import_one(struct db *db, struct import *import, struct plans *plans, gt_error *err) {
    const struct recording *recording = &import->recording;
    struct codegen codegen;
    codegen_open(&codegen, &import->job, &recording->device, false,
                 NULL); /* it has no code to fail */
    struct series series = {.name = import->job.name,
                            .definition = codegen.definition.hex,
                            .fingerprint = import->job.fingerprint.hex,
                            .kind = import->job.generator->name,
                            .signature = "",
                            .types = "",
                            .lineage = "",
                            .objective = recording->objective ? recording->objective : "",
                            .mode = recording->mode,
                            .device = recording->device};
    series.device.origin = ORIGIN_IMPORTED;
    db_put_series(db, &series, &import->job);
    const int64_t run_id = db_put_run(
        db, &(struct run_facts){.card = recording->card.text, .started_at_us = clock_unix_us()});
    bool ok = true;
    for (size_t size = 0; ok && size < recording->size_count; size++)
        ok = import_size(db, import, &series, run_id, size, plans) ||
             gt_fail_as(err, ERROR_NO_RESULT,
                        "no config in %s passed at size %s, so nothing was imported%s",
                        recording->path, size_label(recording->sizes[size]).text,
                        recording->size_count > 1
                            ? "; `gridtune run --replay` takes its other sizes with --sizes"
                            : "");
    db_make_current(db, series.id, true);
    codegen_close(&codegen);
    return ok;
}

bool import_all(const char *db_path, struct import *imports, size_t count, gt_error *err) {
    struct db *db = NULL;
    if (!db_open(db_path, DB_CREATE, &db, err))
        return false;
    struct plans plans = {0};
    db_begin_write(db);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = import_one(db, &imports[i], &plans, err);
    if (!ok && !db_has_failed(db))
        db_abandon(db);
    else
        ok = db_end(db, err);
    db_close(db);
    plans_free(&plans);
    return ok;
}
