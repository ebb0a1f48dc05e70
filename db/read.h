/* Stored results as plain structs. Call these inside a transaction; what they return lives in the
 * arena. */
#ifndef DB_READ_H
#define DB_READ_H

#include "db/db.h"
#include "model/job.h"
#include "model/trial.h"

/* The results of one kernel definition on one device in one timing mode. */
struct series {
    int64_t id, kernel_id;
    const char *name, *definition, *fingerprint;
    enum kind kind;
    int64_t size_multiple;
    struct mode mode;
    bool verified, has_code;
    int64_t tuned_at_us;
    struct device device;
};

/* One size of a series. */
struct tuning {
    int64_t id;
    struct size size;
    const char *counts; /* JSON: the elements in each argument */
    int64_t bytes;      /* read and written by one launch */
    int64_t winner_id;
    double naive_us;
    bool settled; /* its final was raced after its last trial */
};

struct stored_variant {
    int64_t id;
    const char *config;
    bool has_code;
};

struct stored_trial {
    int64_t variant_id;
    bool live; /* in the space as it was last tuned */
    const char *card, *config;
    struct trial trial;
};

struct stored_code {
    int arch;
    const char *entry;
    int64_t blob_id;
    const char *data; /* NULL if there is none; a NUL follows it */
    size_t bytes;
};

size_t db_devices(struct db *db, struct arena *arena, struct device **devices);
/* The current series of a kernel, or of all if `name` is NULL, the most trusted first. */
size_t db_series(struct db *db, const char *name, struct arena *arena, struct series **series);
/* Says that there are no results for `name`, and what might have been meant. */
bool db_fail_unknown(struct db *db, const char *name, gt_error *err);
size_t db_arguments(struct db *db, const struct series *series, struct arena *arena,
                    struct argument **arguments);
size_t db_variants(struct db *db, const struct series *series, struct arena *arena,
                   struct stored_variant **variants);
size_t db_tunings(struct db *db, int64_t series_id, struct arena *arena, struct tuning **tunings);
size_t db_trials(struct db *db, int64_t tuning_id, struct arena *arena,
                 struct stored_trial **trials);
/* `format` is "source", "cubin" or "ptx". */
struct stored_code db_code(struct db *db, int64_t series_id, int64_t variant_id, const char *format,
                           struct arena *arena);
void db_config(struct db *db, const char *json, struct arena *arena, struct config *config);

/* For the other files of this folder. */
struct rows;
struct trial rows_trial(struct rows *rows, struct arena *arena);

#endif
