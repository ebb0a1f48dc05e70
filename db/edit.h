/* A user's own changes to stored results. Call these inside a write transaction. */
#ifndef DB_EDIT_H
#define DB_EDIT_H

#include "db/read.h"

/* A size of zero stands for all sizes. */
void db_pin(struct db *db, const struct series *series, struct size size, const char *config);
/* Returns how many pins there were. */
int db_clear_pins(struct db *db, const struct series *series, struct size size);
bool db_is_pinned(struct db *db, const struct series *series);

/* What is NULL or zero matches everything. */
struct forget_filter {
    const char *name, *device_name, *mode;
    struct size size;
};

/* Deletes the results of every definition that matches, and returns the number of sizes. */
size_t db_forget(struct db *db, const struct forget_filter *filter);

#endif
