/* Usage: sql DATABASE STATEMENTS [FILE]
 * Prints rows, with | between columns, for shell tests on hosts that have no sqlite3 and no jq.
 * ?1 stands for the text of FILE, so `sql :memory: 'SELECT json_extract(?1, ...)' out` reads JSON.
 */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static int print_rows(sqlite3_stmt *statement) {
    int status = SQLITE_DONE;
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW)
        for (int i = 0, count = sqlite3_column_count(statement); i < count; i++) {
            const unsigned char *text = sqlite3_column_text(statement, i);
            printf("%s%c", text ? (const char *)text : "null", i + 1 < count ? '|' : '\n');
        }
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

int main(int argc, char **argv) {
    sqlite3 *db = NULL;
    char *text = NULL;
    FILE *file = argc > 3 ? fopen(argv[3], "r") : NULL;
    if (argc < 3 || (argc > 3 && (!file || getdelim(&text, &(size_t){0}, '\0', file) < 0))) {
        fprintf(stderr, "sql: bad usage, or an empty or missing file\n");
        return 2;
    }
    int status = sqlite3_open(argv[1], &db);
    sqlite3_busy_timeout(db, 60000);
    for (const char *rest = argv[2]; status == SQLITE_OK && *rest;) {
        sqlite3_stmt *statement = NULL;
        status = sqlite3_prepare_v2(db, rest, -1, &statement, &rest);
        if (statement && sqlite3_bind_parameter_count(statement))
            sqlite3_bind_text(statement, 1, text, -1, NULL);
        status = status ? status : print_rows(statement);
        if (status != SQLITE_OK)
            fprintf(stderr, "sql: %s\n", sqlite3_errmsg(db));
        sqlite3_finalize(statement);
    }
    sqlite3_close(db);
    if (file)
        fclose(file);
    free(text);
    return status != SQLITE_OK;
}
