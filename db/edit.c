#include "db/edit.h"

#include <stdlib.h>

#include "base/clock.h"
#include "db/statement.h"
#include "db/store.h"

void db_pin(struct db *db, const struct series *series, struct size size, const char *config) {
    RUN(db, "put_pin", TEXT(series->name), INT(series->device.id), TEXT(mode_name(series->mode)),
        DIMS(size.dim), TEXT(config), INT(clock_unix_us()));
}

int db_clear_pins(struct db *db, const struct series *series, struct size size) {
    RUN(db, "clear_pins", TEXT(series->name), INT(series->device.id), TEXT(mode_name(series->mode)),
        DIMS(size.dim), INT(clock_unix_us()));
    return sqlite3_changes(db->handle);
}

bool db_is_pinned(struct db *db, const struct series *series) {
    return RUN(db, "is_pinned", TEXT(series->name), INT(series->device.id),
               TEXT(mode_name(series->mode)));
}

size_t db_forget(struct db *db, const struct forget_filter *filter) {
    struct {
        int64_t tuning_id, series_id;
    } *doomed = NULL;
    size_t count = 0;
    for (struct rows rows =
             SELECT(db, "doomed_tunings", TEXT(filter->name), TEXT(filter->device_name),
                    TEXT(filter->mode), DIMS(filter->size.dim));
         rows_next(&rows);) {
        PUSH(doomed, count)->tuning_id = rows_int(&rows);
        doomed[count - 1].series_id = rows_int(&rows);
    }
    for (size_t i = 0; i < count; i++) {
        RUN(db, "clear_choices", INT(doomed[i].tuning_id));
        RUN(db, "forget_trials", INT(doomed[i].tuning_id));
        RUN(db, "forget_tuning", INT(doomed[i].tuning_id));
    }
    for (size_t i = 0; i < count; i++)
        db_choose(db, doomed[i].series_id, 0); /* the gaps have changed */
    if (count) {
        RUN(db, "forget_series", TEXT(filter->name), TEXT(filter->device_name));
        statement_script(db, "sweep");
    }
    free(doomed);
    return count;
}
