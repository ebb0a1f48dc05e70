/* A user's own changes to stored results. Call these inside a write transaction. */
#ifndef DB_EDIT_H
#define DB_EDIT_H

#include "db/read.h"

/* At one size, or with a size of zero at all that have no pin of their own. */
void db_pin(struct db *db, const struct series *series, struct size size, const char *config);
/* At a size, and at those that lie nearer to it than to another such anchor. `onward` may be NULL,
 * or is for all up to the next one. */
void db_anchor(struct db *db, const struct series *series, struct size size, const char *config,
               const char *onward);
void db_clear_anchors(struct db *db, const struct series *series);
/* At one size, or with a size of zero at all. Returns how many pins there were. */
int db_clear_pins(struct db *db, const struct series *series, struct size size);
bool db_is_pinned(struct db *db, const struct series *series);

/* What is NULL or zero matches everything. */
struct forget_filter {
    struct series_filter series;
    const char *device_name, *mode;
    struct size size;
};

/* Deletes the results of every definition that matches, and counts the sizes of each origin. */
bool db_forget(struct db *db, const struct forget_filter *filter,
               size_t counts[ORIGIN_IMPORTED + 1], gt_error *err);

#endif
