/* What a run writes. Call these inside a write transaction. */
#ifndef DB_STORE_H
#define DB_STORE_H

#include "db/read.h"

struct run_facts {
    const char *card, *driver, *nvrtc; /* the last two may be NULL */
    const char *driver_release;        /* such as "580.65.06"; NULL or "" if it is not known */
    int64_t started_at_us;
};

/* Finds or adds the series that `series` describes, and sets its ids. */
void db_put_series(struct db *db, struct series *series, const struct job *job);
int64_t db_put_run(struct db *db, const struct run_facts *facts);
/* Fails the transaction if `forget` has deleted the series, or the run, whose id may be 0. */
void db_require_stored(struct db *db, const struct series *series, int64_t run_id,
                       const struct run_facts *facts);
/* Finds or adds it by size, and marks it as not settled. */
int64_t db_put_tuning(struct db *db, const struct series *series, const struct tuning *tuning);
/* Stores how telling its reference is, and how many configs it has and wants. */
void db_describe_tuning(struct db *db, const struct tuning *tuning);
int64_t db_put_variant(struct db *db, const struct series *series, const struct config *config,
                       int width);
/* True if that changed it. */
bool db_put_rule(struct db *db, int64_t variant_id, const struct rule *rule);
/* What breaks a tie: the less complex wins, and then the earlier in the space. */
void db_rank_variant(struct db *db, int64_t variant_id, uint64_t complexity, uint64_t position);
/* The trial takes the place of the variant's earlier ones, which stay on record. `ordinal` is how
 * many configs were tried at that size before it. */
void db_put_trial(struct db *db, int64_t tuning_id, int64_t variant_id, int64_t run_id,
                  size_t ordinal, const struct trial *trial);
void db_set_live(struct db *db, int64_t tuning_id, int64_t variant_id, bool live);
void db_clear_standings(struct db *db, int64_t tuning_id);
int64_t db_put_blob(struct db *db, const void *data, size_t bytes);
void db_put_code(struct db *db, int64_t series_id, int64_t variant_id, const char *format,
                 const struct stored_code *code);

/* The live variant with the least cost, or 0. */
int64_t db_fastest(struct db *db, int64_t tuning_id);
/* Records a final's result; `winner_id` is 0 if nothing passed. */
void db_settle(struct db *db, int64_t series_id, int64_t tuning_id, int64_t winner_id,
               double naive_us);
/* Undoes that, and leaves the size unsettled. */
void db_reinstate(struct db *db, int64_t series_id, int64_t tuning_id, int64_t winner_id);
/* If the winner has left the space, the fastest that remains takes its place. */
void db_reelect(struct db *db, int64_t series_id, int64_t tuning_id);
/* Accepts it. From now on it answers for its name and signature, provided it has a winner; with
 * `chosen`, also for callers that name no types. */
void db_make_current(struct db *db, int64_t series_id, bool chosen);
/* The chosen variants that have no PTX yet. The caller frees the ids. */
size_t db_unported(struct db *db, int64_t series_id, int64_t **variant_ids);

#endif
