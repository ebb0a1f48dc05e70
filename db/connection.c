/* Opens a database, makes sure that it is one of ours, and brings it to the current format.
 *
 * It keeps SQLite's rollback journal, not WAL: that works on network file systems, and a closed
 * file can be read in a read-only folder. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "db/statement.h"

enum { APPLICATION_ID = 0x4754554e /* "GTUN" */, BUSY_TIMEOUT_MS = 120000 };

char *db_path(const char *chosen) {
    chosen = chosen ? chosen : env_value("GRIDTUNE_DB");
    return chosen ? mem_string(chosen)
                  : path_xdg("XDG_DATA_HOME", ".local/share", "gridtune/results.db");
}

const char *db_file(const struct db *db) {
    return db->path;
}

const char *db_library_version(void) {
    return sqlite3_libversion();
}

void db_begin_read(struct db *db) {
    statement_exec(db, "BEGIN");
}

/* At once, because turning a read into a write fails instead of waiting. */
void db_begin_write(struct db *db) {
    statement_exec(db, "BEGIN IMMEDIATE");
}

bool db_has_failed(const struct db *db) {
    return db->failure.kind != ERROR_NONE;
}

void db_abandon(struct db *db) {
    statements_reset(db);
    if (!sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    error_clear(&db->failure);
}

bool db_end(struct db *db, gt_error *err) {
    statements_reset(db);
    statement_exec(db, "COMMIT");
    if (!db->failure.kind)
        return true;
    error_set(err, db->failure.kind, "%s", db->failure.message);
    db_abandon(db);
    return false;
}

/* SQLite takes a file of one byte for an empty one, and would write over it. */
static bool has_one_byte(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == 1;
}

/* 0 for an empty file. */
static int64_t read_format(struct db *db) {
    struct rows rows = statement_start(db, "identify", NULL);
    if (!rows_next(&rows))
        return 0;
    const int64_t application = rows_int(&rows), format = rows_int(&rows);
    const bool empty =
        rows_int(&rows) == 0 && application == 0 && format == 0 && !has_one_byte(db->path);
    const bool whole = rows_int(&rows);
    statements_reset(db);
    if (application == APPLICATION_ID && format > DB_FORMAT)
        error_set(&db->failure, ERROR_DATABASE,
                  "%s has format %d, from a newer gridtune; this one reads up to format %d",
                  db->path, (int)format, DB_FORMAT);
    else if (!empty && (application != APPLICATION_ID || format < 1 || !whole))
        error_set(&db->failure, ERROR_DATABASE,
                  "%s is not a gridtune database; it was left as it is", db->path);
    return format;
}

/* Another process may be doing the same, so the format is read again under the lock. */
static bool upgrade(struct db *db, gt_error *err) {
    db_begin_write(db);
    for (int64_t format = read_format(db); format < DB_FORMAT; format++)
        statement_script(db, label_format("format_%d", (int)format + 1).text);
    statement_exec(db, label_format("PRAGMA application_id = %d", APPLICATION_ID).text);
    statement_exec(db, label_format("PRAGMA user_version = %d", DB_FORMAT).text);
    return db_end(db, err);
}

static bool fail_empty(const struct db *db, enum db_access wanted, gt_error *err) {
    if (wanted == DB_SOURCE)
        return gt_fail(err, "%s is missing or empty", db->path);
    return gt_fail_as(err, ERROR_NO_RESULT,
                      "there are no results in %s yet; tune something with `gridtune run`",
                      db->path);
}

static bool connect(struct db *db, enum db_access wanted, gt_error *err) {
    if (wanted != DB_CREATE && access(db->path, F_OK) != 0)
        return fail_empty(db, wanted, err);
    if (wanted == DB_CREATE && !file_make_parents(db->path, err))
        return false;
    /* Readers too ask to write, so that they can undo the half-commit of a tuner that was killed.
     * SQLite settles for less on a read-only file. The "./" keeps a name from being a URI. */
    const int flags = (wanted == DB_SOURCE ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                      SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI |
                      (wanted == DB_CREATE ? SQLITE_OPEN_CREATE : 0);
    char *name = text_format("%s%s", db->path[0] == '/' ? "" : "./", db->path);
    const int status = sqlite3_open_v2(name, &db->handle, flags, NULL);
    free(name);
    if (status != SQLITE_OK)
        return gt_fail_as(err, ERROR_DATABASE, "%s: %s", db->path, sqlite3_errmsg(db->handle));
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return true;
}

static bool check_format(struct db *db, enum db_access wanted, gt_error *err) {
    db_begin_read(db);
    const int64_t format = read_format(db);
    if (!db_end(db, err))
        return false;
    if (format == 0 && wanted != DB_CREATE)
        return fail_empty(db, wanted, err);
    return format == DB_FORMAT || upgrade(db, err);
}

bool db_open(const char *chosen, enum db_access access, struct db **db, gt_error *err) {
    *db = mem_alloc(1, sizeof **db);
    (*db)->path = db_path(chosen);
    if (!(*db)->path || !*(*db)->path)
        error_set(err, ERROR_BAD_INPUT, "there is no place for the database; set GRIDTUNE_DB");
    else if (connect(*db, access, err) && check_format(*db, access, err))
        return true;
    db_close(*db);
    *db = NULL;
    return false;
}

void db_close(struct db *db) {
    if (!db)
        return;
    statements_close(db);
    sqlite3_close(db->handle);
    error_clear(&db->failure);
    free(db->path);
    free(db);
}
