/* Runs the statements of db/sql, each by the name in the comment above it. */
#ifndef DB_STATEMENT_H
#define DB_STATEMENT_H

#include <sqlite3.h>

#include "base/mem.h"
#include "db/db.h"
#include "model/size.h"

struct db {
    sqlite3 *handle;
    char *path;
    struct prepared *prepared;
    size_t prepared_count;
    gt_error failure;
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
#define DIMS(dims) INT((dims)[0]), INT((dims)[1]), INT((dims)[2])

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
void statement_exec(struct db *db, const char *sql);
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

#endif
