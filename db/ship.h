/* A database of only what answers calls, to ship with an application. */
#ifndef DB_SHIP_H
#define DB_SHIP_H

#include "db/read.h"

/* A copy of the database, in which to choose series. Close it whether or not this succeeds. */
bool db_open_copy(const char *chosen, struct db **copy, gt_error *err);
/* Cuts the copy down to those series, and adds the bytes of its file. Call it outside a
 * transaction. */
bool db_ship(struct db *copy, const struct series *series, size_t count, struct text *out,
             gt_error *err);
/* Whether that file is one of these, and was never opened for writing. So it holds nothing of its
 * own. */
bool db_is_shipped(const char *path);

#endif
