/* How the database's work grows with its contents, counted in SQLite's own steps; and an old
 * SQLite. */
#include <sqlite3.h>
#include <unistd.h>

#include "db/edit.h"
#include "db/lookup.h"
#include "exchange/read.h"
#include "run/final/judge.h"
#include "run/import.h"
#include "tests/support/unit.h"

static int64_t steps;
static int claimed_version = SQLITE_VERSION_NUMBER;

/* The linker puts this in place of SQLite's; see tests.mk. */
int version_number(void) __asm__("__wrap_sqlite3_libversion_number");
int version_number(void) {
    return claimed_version;
}

static int count_steps(void *unused) {
    (void)unused;
    steps++;
    return 0;
}

static int watch_connection(sqlite3 *handle, char **message, const sqlite3_api_routines *api) {
    (void)message, (void)api;
    sqlite3_progress_handler(handle, 10, count_steps, NULL);
    return SQLITE_OK;
}

/* The winner changes at every size, and the last config is wrong at half of them. */
static bool import_sizes(const char *path, int count, gt_error *err) {
    struct text json = {0};
    text_add(&json, "{\"gridtune_recording\": 1, \"kernel\": \"k\", \"mode\": \"cold\", "
                    "\"device\": {\"name\": \"Card\"}, \"sizes\": [");
    for (int i = 0; i < count; i++)
        text_addf(&json, "%s{\"size\": [%d]}", i ? "," : "", 10 * (i + 1));
    text_add(&json, "], \"variants\": [");
    for (int v = 0; v < 4; v++) {
        text_addf(&json, "%s{\"config\": {\"v\": %d}, \"time_us\": [", v ? "," : "", v);
        for (int i = 0; i < count; i++)
            text_addf(&json, "%s%s", i ? "," : "",
                      v == 3 && i < count / 2 ? "\"wrong\""
                      : i % 3 == v            ? "1"
                                              : "2");
        text_add(&json, "]}");
    }
    text_add(&json, "]}");
    struct import import = {0};
    assert_true(recording_read("file", json.data, &import.recording, err));
    assert_true(recording_job(&import.recording, NULL, &import.job, err));
    const bool ok = import_all(path, &import, 1, err);
    recording_free(&import.recording);
    text_free(&json);
    return ok;
}

/* Pins every size to its winner, and returns the entries that it then takes. */
static int pin_all(const char *path) {
    const struct lookup_request request = {.filter.name = "k"};
    struct db *db = NULL;
    struct lookup lookup = {0}, pinned = {0};
    gt_error err = {0};
    assert_true(db_open(path, DB_EDIT, &db, &err));
    db_begin_write(db);
    assert_true(lookup_find(db, &request, &lookup, &err));
    for (const struct size_info *s = lookup.size_infos;
         s < lookup.size_infos + lookup.size_info_count; s++)
        db_anchor(db, &lookup.series, s->tuning.size, s->winner->variant->config, NULL);
    assert_true(lookup_find(db, &request, &pinned, &err) && db_end(db, &err));
    assert_int_equal(lookup_answer(&pinned, size_1d(15)).match, MATCH_PINNED);
    const int table = pinned.table.entry_count;
    lookup_free(&lookup);
    lookup_free(&pinned);
    db_close(db);
    return table;
}

enum { IMPORTING, MERGING, PINNING, ENTRIES, MEASURES };

static void measure(int sizes, int64_t *work) {
    struct merge_result result = {0};
    gt_error err = {0};
    steps = 0;
    assert_true(import_sizes("imported.db", sizes, &err));
    work[IMPORTING] = steps;
    steps = 0;
    assert_true(
        db_merge("merged.db", (const char *[]){"imported.db"}, 1, judge_merged, &result, &err));
    work[MERGING] = steps;
    steps = 0;
    work[ENTRIES] = pin_all("merged.db");
    work[PINNING] = steps;
    merge_result_free(&result);
    assert_int_equal(unlink("imported.db") + unlink("merged.db"), 0);
}

TEST(importing_merging_and_pinning_are_linear_in_the_sizes) {
    int64_t few[MEASURES], many[MEASURES];
    sqlite3_auto_extension((void (*)(void))watch_connection);
    measure(150, few);
    measure(600, many);
    sqlite3_reset_auto_extension();
    for (int i = 0; i < MEASURES; i++)
        assert_in_range(many[i], 2 * few[i] + 1, 5 * few[i]);
}

TEST(an_old_sqlite_is_named_before_anything_is_written) {
    gt_error err = {0};
    claimed_version = 3034001;
    assert_false(import_sizes("old.db", 2, &err));
    claimed_version = SQLITE_VERSION_NUMBER;
    assert_error(&err, ERROR_DATABASE, "needs SQLite 3.35 or later");
    assert_int_equal(access("old.db", F_OK), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(importing_merging_and_pinning_are_linear_in_the_sizes),
        cmocka_unit_test(an_old_sqlite_is_named_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
