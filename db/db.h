/* The results database. Nothing outside this folder sees SQL.
 *
 * A failure sticks: every call after it does nothing and returns zeros, and db_end reports it. So a
 * transaction reads as a list of steps, and is stored whole or not at all. */
#ifndef DB_DB_H
#define DB_DB_H

#include "base/error.h"

enum { DB_FORMAT = 2 };

struct db;

enum db_access {
    DB_READ,   /* an older format stays as it is */
    DB_SOURCE, /* of a merge: not a byte of it may change */
    DB_EDIT,   /* it must exist, and an older format is upgraded */
    DB_CREATE,
};

/* `chosen`, else $GRIDTUNE_DB, else the file in the XDG data folder. The caller frees it. */
char *db_path(const char *chosen);
bool db_open(const char *chosen, enum db_access access, struct db **db, gt_error *err);
void db_close(struct db *db);
const char *db_file(const struct db *db);
const char *db_library_version(void);

void db_begin_read(struct db *db);
void db_begin_write(struct db *db);
bool db_end(struct db *db, gt_error *err);
bool db_has_failed(const struct db *db);
/* Ends a transaction that was cut short, keeping none of it. */
void db_abandon(struct db *db);

#endif
