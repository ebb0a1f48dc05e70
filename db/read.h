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
    const char *kind;      /* its generator's name */
    const char *signature; /* empty if it came from a file, with no script */
    const char *types;     /* as "T=f16", or empty */
    const char *label;     /* what tells it from the name's other signatures, or empty */
    const char *lineage;
    const char *objective; /* empty for time */
    struct mode mode;
    bool checked;    /* against a reference, and of this very code */
    bool outdated;   /* another definition of its signature was tuned later */
    bool superseded; /* and not only in format 1, where each device had its own */
    bool verified;   /* checked, not superseded, and at some size the reference could tell */
    bool has_code;
    int64_t tuned_at_us;
    int64_t chosen_at_us; /* when its signature last became that of callers that name none */
    struct device device;
};

static inline bool series_has_script(const struct series *series) {
    return *series->signature;
}

static inline bool series_is_launchable(const struct series *series) {
    return series->has_code && (series->checked || series->device.origin == ORIGIN_MEASURED);
}

/* One size of a series. */
struct tuning {
    int64_t id, series_id;
    struct size size;
    const char *counts; /* JSON: the elements in each argument */
    int64_t bytes;      /* read and written by one launch */
    int64_t winner_id;
    double naive_us;
    bool settled; /* its final was raced after its last trial */
    enum telling telling;
    int64_t allowed;     /* the configs that the space has here; 0 if that is not known */
    int64_t wanted;      /* the trials that all shards of a run would make together; else 0 */
    const char *strides; /* as db/strides.h has them */
    const char *layout;  /* the same for a recorded call's, and empty for the script's own */
};

struct stored_variant {
    int64_t id;
    const char *config;
    bool has_code;
    struct rule rule;
};

struct stored_trial {
    int64_t variant_id;
    bool live; /* in the space as it was last tuned */
    const char *card, *config;
    struct trial trial;
};

struct stored_code {
    int arch;
    char suffix;       /* the a of sm_90a, or 0 */
    const char *entry; /* the variant's kernels, one to a line */
    int64_t blob_id;   /* as it is read, it also tells the parts of a bundle apart */
    const char *data;  /* NULL if there is none; a NUL follows it */
    size_t bytes;
};

/* What some of a size's trials were compiled and run with. Each is empty if it is not known. */
struct stored_toolchain {
    const char *nvrtc, *driver, *driver_release;
};

/* What is NULL matches everything. */
struct series_filter {
    const char *name;
    const char *types; /* as for signature_matches */
    const char *origin;
    const char *objective; /* as for objective_matches */
    /* With a name: this hash and its lineage, in place of the current definitions.
     */
    const char *definition;
};

size_t db_devices(struct db *db, struct arena *arena, struct device **devices);
/* The current series of a kernel, or of all if `name` is NULL, the most trusted first. */
size_t db_series(struct db *db, const char *name, struct arena *arena, struct series **series);
/* The same for one definition, current or not, and for the other signatures of its lineage. */
size_t db_series_of(struct db *db, const char *name, const char *definition, struct arena *arena,
                    struct series **series);
/* The same for a filter. With a name, finding none is an error that says what there is. */
bool db_select(struct db *db, const struct series_filter *filter, struct arena *arena,
               struct series **series, size_t *count, gt_error *err);
bool db_has_types(struct db *db, int64_t kernel_id, const char *bindings, const char *wanted,
                  bool *matches, gt_error *err);
/* Keeps, in their order, the series of the one objective that answers in a timing mode: time if
 * that has current results, and else the one tuned last. Results with no script stay too. */
void db_keep_one_objective(struct db *db, struct mode mode, struct series *series, size_t *count);
/* What --types could say to choose it. */
const char *db_types_label(struct db *db, const struct series *series, struct arena *arena);
/* One of the signature that a caller gets who names no types: on that device, or with 0 on any. */
const struct series *series_default(const struct series *all, size_t count, int64_t device_id);
/* Of a name's series `before`, the default that `chosen` displaces, if its signature is another. */
const struct series *series_displaced(const struct series *before, size_t count,
                                      const struct series *chosen);
/* Every series of a definition, with only its id and device. */
size_t db_siblings(struct db *db, int64_t kernel_id, struct arena *arena, struct series **series);
/* The same for those of a name that can tell a search where to start, whether accepted or not. */
size_t db_hint_series(struct db *db, const struct series *tuned, struct arena *arena,
                      struct series **series);
bool db_has_winner(struct db *db, int64_t series_id);
enum service { SERVICE_NONE, SERVICE_UNVERIFIED, SERVICE_VERIFIED };
/* What callers have at that size from the definition that `series` would displace. */
enum service db_rival_service(struct db *db, const struct series *series, struct size size);
/* Says that there are no results for `name`, and what might have been meant. */
bool db_fail_unknown(struct db *db, const char *name, gt_error *err);
size_t db_arguments(struct db *db, int64_t kernel_id, struct arena *arena,
                    struct argument **arguments);
void db_contract(struct db *db, int64_t series_id, struct contract *contract);
size_t db_variants(struct db *db, const struct series *series, struct arena *arena,
                   struct stored_variant **variants);
size_t db_tunings(struct db *db, int64_t series_id, struct arena *arena, struct tuning **tunings);
/* Leaves `tuning` alone if that size has no row. A NULL layout is the script's. */
void db_tuning(struct db *db, int64_t series_id, struct size size, const char *layout,
               struct arena *arena, struct tuning *tuning);
/* The variant that won for time where `series` has this tuning, or 0. */
int64_t db_time_winner(struct db *db, const struct series *series, const struct tuning *tuning);
/* Whether a config that passes in the series has a failure that the series' live trials do not
 * show. */
bool db_has_hidden_failure(struct db *db, const struct series *series);
size_t db_toolchains(struct db *db, int64_t tuning_id, struct arena *arena,
                     struct stored_toolchain **toolchains);
struct stored_toolchain db_winner_toolchain(struct db *db, const struct tuning *tuning,
                                            struct arena *arena);
/* The trials' plans last until db_close. */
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
