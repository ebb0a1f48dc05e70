#include "db/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "db/statement.h"
#include "db/store.h"

static bool check_source(const char *path, gt_error *err) {
    struct db *db = NULL;
    if (!db_open(path, DB_SOURCE, &db, err))
        return false;
    db_begin_read(db);
    if (!statement_run(db, "merge_is_sound", NULL))
        db_damaged(db, "row or page");
    const bool ok = db_end(db, err);
    db_close(db);
    return ok;
}

/* Only a URI can say "read only", without which the source would be locked for writing too. */
static void attach(struct db *db, const char *path) {
    struct text uri = {0};
    text_add(&uri, path[0] == '/' ? "file://" : "file:./");
    for (const char *c = path; *c; c++)
        text_addf(&uri, strchr("%?#", *c) ? "%%%02X" : "%c", *c);
    text_add(&uri, "?mode=ro");
    RUN(db, "merge_attach", TEXT(uri.data));
    text_free(&uri);
}

static void copy_rows(struct db *db) {
    if (statement_run(db, "merge_runs_clash", NULL))
        error_set(&db->failure, ERROR_DATABASE, "two different runs have the same id");
    statement_script(db, "merge_rows");
}

static bool gather_one(struct db *scratch, const char *path, gt_error *err) {
    if (!stop_check(err) || !check_source(path, err))
        return false;
    attach(scratch, path);
    db_begin_write(scratch);
    copy_rows(scratch);
    if (!db_end(scratch, err))
        return gt_fail_within(err, "cannot merge %s", path);
    statement_script(scratch, "merge_detach");
    return true;
}

static bool gather(const char *scratch_path, const char *const *sources, size_t count,
                   gt_error *err) {
    struct db *scratch = NULL;
    bool ok = db_open(scratch_path, DB_CREATE, &scratch, err);
    if (ok)
        statement_script(scratch, "merge_scratch");
    for (size_t i = 0; ok && i < count; i++)
        ok = gather_one(scratch, sources[i], err);
    db_close(scratch);
    return ok;
}

static void read_sizes(struct db *db, struct merge_result *result) {
    for (struct rows rows = statement_start(db, "merged_sizes", NULL); rows_next(&rows);) {
        struct merged_size *size = PUSH(result->sizes, result->size_count);
        size->tuning_id = rows_int(&rows);
        size->series_id = rows_int(&rows);
        size->kernel = arena_string(&result->arena, rows_text(&rows));
        size->device = arena_string(&result->arena, rows_text(&rows));
        size->origin = (enum origin)rows_enum(&rows, origin_names);
        size->mode = arena_string(&result->arena, rows_text(&rows));
        size->size = rows_size(&rows);
        size->has_final = rows_int(&rows);
        size->final_saw_all = rows_int(&rows);
        size->winner_id = rows_int(&rows);
    }
}

static size_t read_entrants(struct db *db, const struct merged_size *size,
                            struct entrant **entrants) {
    size_t count = 0;
    for (struct rows rows =
             SELECT(db, "merged_entrants", INT(size->tuning_id), INT(size->series_id));
         rows_next(&rows);) {
        struct entrant *entrant = PUSH(*entrants, count);
        entrant->variant_id = rows_int(&rows);
        entrant->time_us = rows_real(&rows);
        entrant->complexity = (uint64_t)rows_int(&rows);
        entrant->placing = (enum standing)rows_int(&rows);
        entrant->in_last_final = rows_int(&rows);
        entrant->on_last_card = rows_int(&rows);
        entrant->launchable = rows_int(&rows);
    }
    return count;
}

static void judge_size(struct db *db, struct merged_size *size, merge_judge *judge) {
    struct entrant *entrants = NULL;
    const size_t count = read_entrants(db, size, &entrants);
    judge(size, entrants, count);
    RUN(db, "merged_clear", INT(size->tuning_id));
    for (size_t i = 0; i < count; i++)
        if (entrants[i].standing != STANDING_DROPPED)
            RUN(db, "merged_standing", INT(size->tuning_id), INT(entrants[i].variant_id),
                INT(entrants[i].standing));
    RUN(db, "merged_winner", INT(size->tuning_id), INT(size->winner_id), INT(size->settled));
    RUN(db, "clear_choices", INT(size->tuning_id));
    free(entrants);
}

static void derive(struct db *db, merge_judge *judge, struct merge_result *result) {
    statement_script(db, "merge_tidy");
    read_sizes(db, result);
    for (size_t i = 0; i < result->size_count; i++) {
        struct merged_size *size = &result->sizes[i];
        judge_size(db, size, judge);
        if (i + 1 == result->size_count || size[1].series_id != size->series_id)
            db_choose(db, size->series_id, 0);
    }
}

static bool deliver(const char *target, const char *scratch_path, merge_judge *judge,
                    struct merge_result *result, gt_error *err) {
    struct db *db = NULL;
    if (!stop_check(err) || !db_open(target, DB_CREATE, &db, err))
        return false;
    attach(db, scratch_path);
    db_begin_write(db);
    const int64_t before = statement_run(db, "merge_count_trials", NULL);
    copy_rows(db);
    result->new_trials = statement_run(db, "merge_count_trials", NULL) - before;
    derive(db, judge, result);
    const bool ok = db_end(db, err);
    db_close(db);
    return ok;
}

bool db_merge(const char *target, const char *const *sources, size_t count, merge_judge *judge,
              struct merge_result *result, gt_error *err) {
    const char *folder = env_value("TMPDIR") ? env_value("TMPDIR") : "/tmp";
    char *scratch = arena_own(&result->arena, path_join(folder, "gridtune-merge-XXXXXX"));
    const int file = mkstemp(scratch);
    if (file < 0)
        return gt_fail(err, "cannot make a scratch file in %s: %s; TMPDIR names another folder",
                       folder, strerror(errno));
    close(file);
    const bool ok =
        gather(scratch, sources, count, err) && deliver(target, scratch, judge, result, err);
    unlink(scratch);
    return ok;
}

void merge_result_free(struct merge_result *result) {
    free(result->sizes);
    arena_free(&result->arena);
}
