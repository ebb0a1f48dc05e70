/* Opens a database, and begins and ends its transactions.
 *
 * It keeps SQLite's rollback journal, not WAL: that works on network file systems, and a closed
 * file can be read in a read-only folder. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "db/format.h"
#include "db/structs.h"

enum { BUSY_TIMEOUT_MS = 120000 };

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
    structs_forget_ids(db);
    statement_exec(db, "BEGIN");
    format_follow(db);
}

/* At once, because turning a read into a write fails instead of waiting. */
void db_begin_write(struct db *db) {
    structs_forget_ids(db);
    statement_exec(db, "BEGIN IMMEDIATE");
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

static bool upgrade(struct db *db, gt_error *err) {
    db_begin_write(db);
    format_upgrade(db);
    return db_end(db, err);
}

/* An exported database may get results of its own, and then the next export must spare it. */
static bool unship(struct db *db, gt_error *err) {
    db_begin_write(db);
    statement_script(db, "unship");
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
        return errno == ENOENT ? fail_empty(db, wanted, err)
                               : gt_fail_as(err, ERROR_DATABASE, "cannot open %s: %s", db->path,
                                            strerror(errno));
    if (wanted == DB_CREATE && !file_make_parents(db->path, err))
        return false;
    /* Readers too ask to write, so that they can undo the half-commit of a tuner that was killed.
     * SQLite settles for less on a read-only file. The "./" keeps a name from being a URI. */
    const int flags = (wanted == DB_SOURCE ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                      SQLITE_OPEN_NOMUTEX | (wanted == DB_CREATE ? SQLITE_OPEN_CREATE : 0);
    char *name = text_format("%s%s", db->path[0] == '/' ? "" : "./", db->path);
    const int status = sqlite3_open_v2(name, &db->handle, flags, NULL);
    free(name);
    if (!statement_check(db, status))
        return gt_fail_as(err, ERROR_DATABASE, "%s", db->failure.message);
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return true;
}

static bool check_format(struct db *db, enum db_access wanted, gt_error *err) {
    if (wanted == DB_READ) /* so that the views of an older format need no folder to write to */
        statement_exec(db, "PRAGMA temp_store = MEMORY");
    db_begin_read(db);
    const int64_t format = format_read(db);
    if (format && format < DB_FORMAT && wanted == DB_READ)
        format_disguise(db);
    const bool shipped = wanted >= DB_EDIT && statement_run(db, "is_shipped", NULL);
    if (!db_end(db, err) || (shipped && !unship(db, err)))
        return false;
    if (format == 0 && wanted != DB_CREATE)
        return fail_empty(db, wanted, err);
    return format == DB_FORMAT || wanted < DB_EDIT || upgrade(db, err);
}

bool db_open(const char *chosen, enum db_access access, struct db **db, gt_error *err) {
    *db = mem_alloc(1, sizeof **db);
    (*db)->path = db_path(chosen);
    if (!(*db)->path || !*(*db)->path)
        error_set(err, ERROR_BAD_INPUT, "there is no place for the database; set GRIDTUNE_DB");
    else if ((access == DB_READ || statement_check_version(err)) && connect(*db, access, err) &&
             check_format(*db, access, err))
        return true;
    db_close(*db);
    *db = NULL;
    return false;
}

void db_overwrite(struct db *db, const char *schema, const struct db *original) {
    sqlite3_backup *backup =
        db->failure.kind ? NULL : sqlite3_backup_init(db->handle, schema, original->handle, "main");
    const int status = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (status != SQLITE_DONE && !db->failure.kind)
        error_set(&db->failure, ERROR_DATABASE,
                  "cannot copy %s to a scratch file: %s; TMPDIR names the folder for that",
                  original->path, sqlite3_errstr(status));
}

static void connect_scratch(const struct db *original, struct db **db) {
    *db = mem_alloc(1, sizeof **db);
    (*db)->path = mem_string(original ? original->path : "the scratch file in TMPDIR");
    statement_check(*db, sqlite3_open("", &(*db)->handle));
    sqlite3_db_config((*db)->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
}

bool db_open_scratch(const struct db *original, struct db **db, gt_error *err) {
    connect_scratch(original, db);
    if (original)
        db_overwrite(*db, "main", original);
    return upgrade(*db, err);
}

bool db_open_compact(struct db **db, gt_error *err) {
    connect_scratch(NULL, db);
    statement_exec(*db, "PRAGMA page_size = 1024");
    return upgrade(*db, err);
}

void db_close(struct db *db) {
    if (!db)
        return;
    statements_close(db);
    structs_forget_ids(db);
    plans_free(&db->plans);
    sqlite3_close(db->handle);
    error_clear(&db->failure);
    free(db->path);
    free(db);
}
