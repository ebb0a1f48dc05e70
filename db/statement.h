/* Runs the statements of db/sql, each by the name in the comment above it. */
#ifndef DB_STATEMENT_H
#define DB_STATEMENT_H

#include <sqlite3.h>

#include "base/mem.h"
#include "db/db.h"
#include "model/plans.h"
#include "model/size.h"

struct db {
    sqlite3 *handle;
    char *path;
    struct prepared *prepared;
    size_t prepared_count;
    gt_error failure;
    bool disguised; /* it is of an older format, behind temporary views */
    struct plans plans;
    /* Of this transaction. */
    const struct plan **known_plans;
    size_t known_plan_count;
    struct index plan_by_id, id_by_plan;
};

struct binding {
    int type; /* SQLite's; 0 ends the list */
    int64_t integer;
    double real;
    const void *data;
};

#define INT(x)                                                                                     \
    { .type = SQLITE_INTEGER, .integer = (int64_t)(x) }
#define REAL(x)                                                                                    \
    { .type = SQLITE_FLOAT, .real = (x) } /* NaN is NULL */
#define TEXT(x)                                                                                    \
    { .type = SQLITE_TEXT, .data = (x) } /* NULL is NULL */
#define BLOB(x, bytes)                                                                             \
    { .type = SQLITE_BLOB, .data = (x), .integer = (int64_t)(bytes) }
#define DIMS(dims)                                                                                 \
    INT((dims)[0]), INT((dims)[1]), INT((dims)[2]), INT((dims)[3]), INT((dims)[4]), INT((dims)[5])
#define SERIES_OF_PIN(s)                                                                           \
    TEXT((s)->name), TEXT((s)->signature), INT((s)->device.id), TEXT(mode_name((s)->mode)),        \
        TEXT((s)->objective)

struct rows {
    struct db *db;
    sqlite3_stmt *statement;
    int column;
};

struct rows statement_start(struct db *db, const char *name, const struct binding *bindings);
/* Runs it to the end, and returns the first column of its last row, or 0. */
int64_t statement_run(struct db *db, const char *name, const struct binding *bindings);
/* For several statements under one name. */
void statement_script(struct db *db, const char *name);
char *statement_text(const char *name); /* the caller frees it */
void statement_exec(struct db *db, const char *sql);
/* Whether SQLite knows all the SQL. An older one may still do for reading. */
bool statement_check_version(gt_error *err);
/* Fails the transaction unless the status is a good one. */
bool statement_check(struct db *db, int status);
void statements_reset(struct db *db);
void statements_close(struct db *db);

#define SELECT(db, name, ...) statement_start((db), (name), (struct binding[]){__VA_ARGS__, {0}})
#define RUN(db, name, ...) statement_run((db), (name), (struct binding[]){__VA_ARGS__, {0}})

/* Each reader takes the next column. Text is never NULL, and lasts until the next row. */
bool rows_next(struct rows *rows);
int64_t rows_int(struct rows *rows);
double rows_real(struct rows *rows);
const char *rows_text(struct rows *rows);
const void *rows_blob(struct rows *rows, size_t *bytes);
struct size rows_size(struct rows *rows);
/* The position of the column's text among `names`. */
int rows_enum(struct rows *rows, const char *const *names);
/* Fails the transaction: a row holds what gridtune never writes. */
void db_damaged(struct db *db, const char *what);

/* A database of the present format with no name, which is gone however the process ends. It is a
 * copy of `original`, unless that is NULL. Close it whether or not this succeeds. */
bool db_open_scratch(const struct db *original, struct db **db, gt_error *err);
/* The same, empty and with small pages, since even a table of one row takes a page. */
bool db_open_compact(struct db **db, gt_error *err);
/* Replaces one of the databases that `db` has, "main" or an attached one. */
void db_overwrite(struct db *db, const char *schema, const struct db *original);

#endif
