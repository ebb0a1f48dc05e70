#include "db/statement.h"

#include <stdlib.h>

#include "base/embedded.h"
#include "model/trial.h"

extern const struct embedded embedded_sql[];

struct prepared {
    const char *name;
    sqlite3_stmt *statement;
};

bool statement_check_version(gt_error *err) {
    return sqlite3_libversion_number() >= 3035000 ||
           gt_fail_as(err, ERROR_DATABASE, "gridtune needs SQLite 3.35 or later, and this is %s",
                      sqlite3_libversion());
}

static struct label advice(const struct db *db, int status) {
    const int cause = sqlite3_system_errno(db->handle);
    if (status == SQLITE_NOTADB || status == SQLITE_CORRUPT)
        return label_format("; it was left as it is, so move it away or name another");
    if (status == SQLITE_CANTOPEN && cause)
        return label_format(" (%s)", strerror(cause));
    if (sqlite3_extended_errcode(db->handle) == SQLITE_READONLY_ROLLBACK)
        return label_format(
            "; a killed run left a commit half made, which `gridtune list --db` on it undoes");
    if (status == SQLITE_READONLY)
        return label_format("; that needs the right to write to the file and its folder");
    return label_format("%s", status == SQLITE_IOERR ? "; is the disk full?" : "");
}

bool statement_check(struct db *db, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    if (!db->failure.kind && (status != SQLITE_ERROR || statement_check_version(&db->failure)))
        error_set(&db->failure, ERROR_DATABASE, "%s: %s%s", db->path, sqlite3_errmsg(db->handle),
                  advice(db, status).text);
    return false;
}

bool db_has_failed(const struct db *db) {
    return db->failure.kind != ERROR_NONE;
}

void db_damaged(struct db *db, const char *what) {
    if (!db->failure.kind)
        error_set(&db->failure, ERROR_DATABASE, "%s is damaged: it holds an impossible %s",
                  db->path, what);
}

char *statement_text(const char *name) {
    static const char mark[] = "-- name: ";
    char *heading = text_format("%s%s\n", mark, name);
    const char *start = NULL;
    for (const struct embedded *file = embedded_sql; file->name && !start; file++)
        start = strstr(file->text, heading);
    free(heading);
    if (!start)
        return mem_string(name); /* which SQLite then refuses by name */
    const char *end = strstr(start + 1, mark);
    return mem_copy(start, end ? (size_t)(end - start) : strlen(start));
}

static sqlite3_stmt *prepare(struct db *db, const char *name) {
    for (size_t i = 0; i < db->prepared_count; i++)
        if (text_equal(db->prepared[i].name, name))
            return db->prepared[i].statement;
    char *sql = statement_text(name);
    sqlite3_stmt *statement = NULL;
    const bool ok = statement_check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL));
    free(sql);
    if (ok)
        *PUSH(db->prepared, db->prepared_count) = (struct prepared){name, statement};
    return statement;
}

static int bind(sqlite3_stmt *statement, int position, const struct binding *binding) {
    switch (binding->type) {
    case SQLITE_INTEGER: return sqlite3_bind_int64(statement, position, binding->integer);
    case SQLITE_FLOAT: return sqlite3_bind_double(statement, position, binding->real);
    case SQLITE_TEXT: return sqlite3_bind_text(statement, position, binding->data, -1, NULL);
    default:
        return sqlite3_bind_blob64(statement, position, binding->data, (size_t)binding->integer,
                                   NULL);
    }
}

struct rows statement_start(struct db *db, const char *name, const struct binding *bindings) {
    sqlite3_stmt *statement = db->failure.kind ? NULL : prepare(db, name);
    sqlite3_reset(statement);
    for (int i = 0; statement && bindings && bindings[i].type; i++)
        statement_check(db, bind(statement, i + 1, &bindings[i]));
    return (struct rows){db, statement, 0};
}

int64_t statement_run(struct db *db, const char *name, const struct binding *bindings) {
    int64_t result = 0;
    for (struct rows rows = statement_start(db, name, bindings); rows_next(&rows);)
        result = rows_int(&rows);
    return result;
}

void statement_exec(struct db *db, const char *sql) {
    if (!db->failure.kind)
        statement_check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

void statement_script(struct db *db, const char *name) {
    char *sql = statement_text(name);
    statement_exec(db, sql);
    free(sql);
}

void statements_reset(struct db *db) {
    for (size_t i = 0; i < db->prepared_count; i++)
        sqlite3_reset(db->prepared[i].statement);
}

void statements_close(struct db *db) {
    for (size_t i = 0; i < db->prepared_count; i++)
        sqlite3_finalize(db->prepared[i].statement);
    free(db->prepared);
}

bool rows_next(struct rows *rows) {
    if (rows->db->failure.kind)
        return false;
    const int status = sqlite3_step(rows->statement);
    rows->column = 0;
    return statement_check(rows->db, status) && status == SQLITE_ROW;
}

int64_t rows_int(struct rows *rows) {
    return sqlite3_column_int64(rows->statement, rows->column++);
}

double rows_real(struct rows *rows) {
    return sqlite3_column_double(rows->statement, rows->column++);
}

const char *rows_text(struct rows *rows) {
    const char *text = (const char *)sqlite3_column_text(rows->statement, rows->column++);
    return text ? text : "";
}

const void *rows_blob(struct rows *rows, size_t *bytes) {
    const void *data = sqlite3_column_blob(rows->statement, rows->column);
    *bytes = (size_t)sqlite3_column_bytes(rows->statement, rows->column++);
    return data;
}

struct size rows_size(struct rows *rows) {
    struct size size;
    for (int d = 0; d < MAX_RANK; d++)
        size.dim[d] = rows_int(rows);
    if (size_valid(size))
        return size;
    db_damaged(rows->db, "size");
    return size_1d(1);
}

int rows_enum(struct rows *rows, const char *const *names) {
    const int position = name_position(names, rows_text(rows));
    if (position < 0)
        db_damaged(rows->db, sqlite3_column_name(rows->statement, rows->column - 1));
    return MAX(position, 0);
}
