#include "db/merge.h"

#include <stdlib.h>

#include "base/process.h"
#include "db/choose.h"
#include "db/statement.h"
#include "db/store.h"

/* A copy, which can be upgraded, and which nobody else writes to meanwhile. */
static bool copy_source(const char *path, struct db **copy, gt_error *err) {
    struct db *db = NULL;
    if (!db_open(path, DB_SOURCE, &db, err))
        return false;
    db_begin_read(db);
    if (!statement_run(db, "merge_is_sound", NULL))
        db_damaged(db, "row or page");
    const bool ok = db_end(db, err) && db_open_scratch(db, copy, err);
    db_close(db);
    return ok;
}

static void copy_rows(struct db *db) {
    if (statement_run(db, "merge_runs_clash", NULL))
        error_set(&db->failure, ERROR_DATABASE, "two different runs have the same id");
    statement_script(db, "merge_rows");
}

static bool gather_one(struct db *scratch, const char *path, gt_error *err) {
    struct db *copy = NULL;
    const bool ok = stop_check(err) && copy_source(path, &copy, err);
    if (ok) {
        statement_script(scratch, "merge_attach");
        db_overwrite(scratch, "source", copy);
    }
    db_close(copy);
    if (!ok)
        return false;
    db_begin_write(scratch);
    copy_rows(scratch);
    if (!db_end(scratch, err))
        return gt_fail_within(err, "cannot merge %s", path);
    statement_script(scratch, "merge_detach");
    return true;
}

static void read_sizes(struct db *db, struct merge_result *result) {
    for (struct rows rows = statement_start(db, "merged_sizes", NULL); rows_next(&rows);) {
        struct merged_size *size = PUSH(result->sizes, result->size_count);
        size->tuning_id = rows_int(&rows);
        size->series_id = rows_int(&rows);
        size->kernel = arena_string(&result->arena, rows_text(&rows));
        size->types = arena_string(&result->arena, rows_text(&rows));
        size->signature = arena_string(&result->arena, rows_text(&rows));
        size->objective = arena_string(&result->arena, rows_text(&rows));
        size->device = arena_string(&result->arena, rows_text(&rows));
        size->origin = (enum origin)rows_enum(&rows, origin_names);
        size->mode = arena_string(&result->arena, rows_text(&rows));
        size->size = rows_size(&rows);
        size->has_final = rows_int(&rows);
        size->final_saw_all = rows_int(&rows);
        size->winner_id = rows_int(&rows);
        size->lacks_shards = rows_int(&rows);
        size->accepted = rows_int(&rows);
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
        entrant->cost = rows_real(&rows);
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

static void read_rivals(struct db *db, struct merge_result *result) {
    for (struct rows rows = statement_start(db, "merged_rivals", NULL); rows_next(&rows);) {
        struct merged_rival *rival = PUSH(result->rivals, result->rival_count);
        const char **const texts[] = {&rival->kernel, &rival->types, &rival->definition,
                                      &rival->current};
        for (size_t i = 0; i < LENGTH(texts); i++)
            *texts[i] = arena_string(&result->arena, rows_text(&rows));
    }
}

static void read_defaults(struct db *db, const struct series *before, size_t before_count,
                          struct merge_result *result) {
    struct arena *arena = &result->arena;
    for (size_t first = 0, end = 0; first < before_count; first = end) {
        while (end < before_count && text_equal(before[end].name, before[first].name))
            end++;
        struct series *all = NULL;
        const size_t count = db_series(db, before[first].name, arena, &all);
        for (const struct series *is = all; is < all + count; is++) {
            const struct series *was = is == series_default(all, count, is->device.id)
                                           ? series_displaced(before + first, end - first, is)
                                           : NULL;
            if (was)
                *PUSH(result->defaults, result->default_count) = (struct merged_default){
                    is->name, is->device.name, db_types_label(db, was, arena),
                    db_types_label(db, is, arena)};
        }
    }
}

/* A failure that came with one series counts in all of its kernel's. */
static void derive(struct db *db, merge_judge *judge, struct merge_result *result) {
    statement_script(db, "merge_tidy");
    read_sizes(db, result);
    for (size_t i = 0; i < result->size_count; i++)
        judge_size(db, &result->sizes[i], judge);
    for (struct rows rows = statement_start(db, "merged_kernels", NULL); rows_next(&rows);)
        db_choose_all(db, rows_int(&rows));
    read_rivals(db, result);
}

static bool deliver(const char *target, const struct db *scratch, merge_judge *judge,
                    struct merge_result *result, gt_error *err) {
    struct db *db = NULL;
    if (!stop_check(err) || !db_open(target, DB_CREATE, &db, err))
        return false;
    statement_script(db, "merge_attach");
    db_overwrite(db, "source", scratch);
    db_begin_write(db);
    const int64_t before = statement_run(db, "merge_count_trials", NULL);
    struct series *standing = NULL;
    const size_t standing_count = db_series(db, NULL, &result->arena, &standing);
    copy_rows(db);
    result->new_trials = statement_run(db, "merge_count_trials", NULL) - before;
    derive(db, judge, result);
    read_defaults(db, standing, standing_count, result);
    const bool ok = db_end(db, err);
    db_close(db);
    return ok;
}

bool db_merge(const char *target, const char *const *sources, size_t count, merge_judge *judge,
              struct merge_result *result, gt_error *err) {
    struct db *scratch = NULL;
    bool ok = db_open_scratch(NULL, &scratch, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = gather_one(scratch, sources[i], err);
    ok = ok && deliver(target, scratch, judge, result, err);
    db_close(scratch);
    return ok;
}

void merge_result_free(struct merge_result *result) {
    free(result->sizes);
    free(result->rivals);
    free(result->defaults);
    arena_free(&result->arena);
}
