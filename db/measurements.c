#include "db/measurements.h"

#include "db/statement.h"

size_t db_measurements(struct db *db, int64_t tuning_id, const struct stored_variant *variants,
                       size_t variant_count, struct arena *arena,
                       struct measurement **measurements) {
    struct measurement *items = NULL;
    size_t count = 0, at = 0;
    for (struct rows rows = SELECT(db, "measurements", INT(tuning_id)); rows_next(&rows);) {
        const int64_t id = rows_int(&rows);
        while (at < variant_count && variants[at].id < id) /* both ascend */
            at++;
        if (at == variant_count || variants[at].id != id) {
            db_damaged(db, "variant");
            continue;
        }
        struct measurement *measurement = PUSH(items, count);
        measurement->variant = (unsigned)at;
        measurement->time_us = rows_real(&rows);
        measurement->cost = rows_real(&rows);
        measurement->spread = (float)rows_real(&rows);
        measurement->tied = rows_int(&rows) == STANDING_TIED;
    }
    *measurements = arena_own(arena, items);
    return db_has_failed(db) ? 0 : count;
}

size_t db_attempts(struct db *db, int64_t tuning_id, struct arena *arena,
                   struct attempt **attempts) {
    struct attempt *items = NULL;
    size_t count = 0;
    for (struct rows rows = SELECT(db, "attempts", INT(tuning_id)); rows_next(&rows);) {
        struct attempt *attempt = PUSH(items, count);
        attempt->outcome = (enum outcome)rows_enum(&rows, outcome_names);
        attempt->cost = rows_real(&rows);
        attempt->ordered = rows_int(&rows);
        attempt->estimated = rows_int(&rows);
    }
    *attempts = arena_own(arena, items);
    return db_has_failed(db) ? 0 : count;
}

struct trial db_trial(struct db *db, int64_t tuning_id, int64_t variant_id, struct arena *arena) {
    struct trial trial = {0};
    for (struct rows rows = SELECT(db, "latest_trial", INT(tuning_id), INT(variant_id));
         rows_next(&rows);) {
        rows_int(&rows); /* whether it is live */
        trial = rows_trial(&rows, arena);
    }
    return trial;
}
