#include "db/format.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { APPLICATION_ID = 0x4754554e /* "GTUN" */ };

/* SQLite takes a file of one byte for an empty one, and would write over it. */
static bool has_one_byte(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == 1;
}

int64_t format_read(struct db *db) {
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

static void drop_temporary_views(struct db *db) {
    for (struct rows rows; rows = statement_start(db, "temporary_view", NULL), rows_next(&rows);) {
        char *drop = mem_string(rows_text(&rows));
        statements_reset(db);
        statement_exec(db, drop);
        free(drop);
    }
}

void format_disguise(struct db *db) {
    static const char creation[] = "CREATE VIEW";
    char *views = statement_text("views");
    struct text temporary = {0};
    const char *rest = views;
    for (const char *at; (at = strstr(rest, creation)); rest = at + strlen(creation))
        text_addf(&temporary, "%.*sCREATE TEMP VIEW", (int)(at - rest), rest);
    text_add(&temporary, rest);
    statement_script(db, "format_1_views");
    statement_exec(db, temporary.data);
    db->disguised = true;
    text_free(&temporary);
    free(views);
}

/* The commit keeps a later rollback from bringing the views back. */
void format_follow(struct db *db) {
    if (db->disguised && statement_run(db, "format", NULL) == DB_FORMAT) {
        drop_temporary_views(db);
        statement_exec(db, "COMMIT; BEGIN");
        db->disguised = db_has_failed(db);
    }
}

/* Another process may have done it, so the format is read again under the lock. */
void format_upgrade(struct db *db) {
    const int64_t format = format_read(db);
    if (format < 1)
        statement_script(db, "format_1");
    if (format < 2) {
        statement_script(db, "format_1_views");
        statement_script(db, "format_2");
        drop_temporary_views(db);
        statement_script(db, "format_2_in_place");
        statement_script(db, "lasting_views");
        statement_script(db, "views");
    }
    statement_exec(db, label_format("PRAGMA application_id = %d", APPLICATION_ID).text);
    statement_exec(db, label_format("PRAGMA user_version = %d", DB_FORMAT).text);
}
