#include "db/edit.h"

#include <stdlib.h>

#include "base/clock.h"
#include "db/choose.h"
#include "db/statement.h"
#include "db/store.h"

static void put_pin(struct db *db, const struct series *series, struct size size, bool around,
                    const char *config, const char *onward) {
    RUN(db, "put_pin", SERIES_OF_PIN(series), DIMS(size.dim), INT(around), TEXT(config),
        TEXT(onward), INT(clock_unix_us()));
}

void db_pin(struct db *db, const struct series *series, struct size size, const char *config) {
    put_pin(db, series, size, !size.dim[0], config, NULL);
}

void db_anchor(struct db *db, const struct series *series, struct size size, const char *config,
               const char *onward) {
    put_pin(db, series, size, true, config, onward);
}

void db_clear_anchors(struct db *db, const struct series *series) {
    RUN(db, "clear_anchors", SERIES_OF_PIN(series), INT(clock_unix_us()));
}

/* An anchor holds for the sizes around it too, so freeing its own size takes a pin of no config. */
int db_clear_pins(struct db *db, const struct series *series, struct size size) {
    RUN(db, "clear_pins", SERIES_OF_PIN(series), DIMS(size.dim), INT(clock_unix_us()));
    const int count = sqlite3_changes(db->handle);
    if (!size.dim[0] || !RUN(db, "is_anchor", SERIES_OF_PIN(series), DIMS(size.dim)))
        return count;
    put_pin(db, series, size, false, "", NULL);
    return 1;
}

bool db_is_pinned(struct db *db, const struct series *series) {
    return RUN(db, "is_pinned", SERIES_OF_PIN(series));
}

struct doomed {
    int64_t tuning_id, kernel_id;
};

static bool find_doomed(struct db *db, const struct forget_filter *filter, struct doomed **doomed,
                        size_t *count, size_t *by_origin, gt_error *err) {
    for (struct rows rows =
             SELECT(db, "doomed_tunings", TEXT(filter->series.name), TEXT(filter->device_name),
                    TEXT(filter->mode), TEXT(filter->series.origin), DIMS(filter->size.dim));
         rows_next(&rows);) {
        struct doomed next = {.tuning_id = rows_int(&rows)};
        next.kernel_id = rows_int(&rows);
        bool matches = false;
        if (!objective_matches(filter->series.objective, rows_text(&rows)))
            continue;
        if (!db_has_types(db, next.kernel_id, rows_text(&rows), filter->series.types, &matches,
                          err))
            return false;
        by_origin[rows_enum(&rows, origin_names)] += matches;
        if (matches)
            *PUSH(*doomed, *count) = next;
    }
    return true;
}

bool db_forget(struct db *db, const struct forget_filter *filter,
               size_t counts[ORIGIN_IMPORTED + 1], gt_error *err) {
    struct doomed *doomed = NULL;
    size_t count = 0;
    const bool ok = find_doomed(db, filter, &doomed, &count, counts, err);
    for (size_t i = 0; ok && i < count; i++) {
        RUN(db, "clear_choices", INT(doomed[i].tuning_id));
        RUN(db, "forget_trials", INT(doomed[i].tuning_id));
        RUN(db, "forget_tuning", INT(doomed[i].tuning_id));
        if (i + 1 == count || doomed[i + 1].kernel_id != doomed[i].kernel_id)
            db_choose_all(db, doomed[i].kernel_id); /* the gaps and the failures have changed */
    }
    if (ok && count) {
        RUN(db, "forget_series", TEXT(filter->series.name), TEXT(filter->device_name),
            TEXT(filter->series.origin));
        statement_script(db, "sweep");
    }
    free(doomed);
    return ok;
}
