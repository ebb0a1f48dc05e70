#include "run/import.h"

#include <stdlib.h>

#include "base/clock.h"
#include "db/store.h"

static struct trial trial_of(const struct job *job, const struct config *config,
                             const struct recorded_config *recorded, size_t size) {
    const struct recorded_cell *cell = &recorded->cells[size];
    struct trial trial = {.outcome = cell->outcome,
                          .time_us = cell->time_us,
                          .spread = cell->spread,
                          .samples = cell->outcome == TRIAL_OK,
                          .registers = recorded->registers,
                          .blocks_per_sm = recorded->blocks_per_sm};
    job->calls->plan(job, false, config, NULL, size_1d(1), &trial.plan, NULL);
    return trial;
}

static void import_size(struct db *db, struct import *import, const struct series *series,
                        int64_t run_id, size_t size) {
    const struct recording *recording = &import->recording;
    const int64_t tuning_id =
        db_put_tuning(db, series, &(struct tuning){.size = recording->sizes[size], .counts = "[]"});
    for (size_t i = 0; i < recording->config_count; i++) {
        const struct recorded_config *recorded = &recording->configs[i];
        if (!recorded->cells[size].present)
            continue;
        struct config config;
        space_config(&recording->space, recorded->point, &config);
        const struct trial trial = trial_of(&import->job, &config, recorded, size);
        db_put_trial(db, tuning_id, db_put_variant(db, series, &config, 1), run_id, &trial);
        import->trial_count++;
    }
    db_settle(db, series->id, tuning_id, db_fastest(db, tuning_id), recording->naive_us[size]);
}

static void import_one(struct db *db, struct import *import) {
    const struct recording *recording = &import->recording;
    struct codegen codegen;
    codegen_open(&codegen, &import->job, &recording->device, false,
                 NULL); /* it has no code to fail */
    struct series series = {.name = import->job.name,
                            .definition = codegen.definition.hex,
                            .fingerprint = import->job.fingerprint.hex,
                            .kind = KIND_IMPORTED,
                            .mode = recording->mode,
                            .device = recording->device};
    series.device.origin = ORIGIN_IMPORTED;
    db_put_series(db, &series, NULL, 0);
    const int64_t run_id = db_put_run(
        db, &(struct run_facts){.card = recording->card.text, .started_at_us = clock_unix_us()});
    for (size_t size = 0; size < recording->size_count; size++)
        import_size(db, import, &series, run_id, size);
    codegen_close(&codegen);
}

bool import_all(const char *db_path, struct import *imports, size_t count, gt_error *err) {
    struct db *db = NULL;
    if (!db_open(db_path, DB_CREATE, &db, err))
        return false;
    db_begin_write(db);
    for (size_t i = 0; i < count; i++)
        import_one(db, &imports[i]);
    const bool ok = db_end(db, err);
    db_close(db);
    return ok;
}
