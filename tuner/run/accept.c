#include "run/accept.h"

#include "db/store.h"
#include "run/remarks.h"

static bool fail_without_winner(struct db *db, const struct size_result *size,
                                const struct tuning *tuning, struct arena *arena, gt_error *err) {
    struct stored_trial *trials = NULL;
    const char *reason = "no config passed";
    for (size_t i = db_trials(db, tuning->id, arena, &trials); i-- > 0;)
        reason = trials[i].live && trials[i].trial.detail ? trials[i].trial.detail : reason;
    return gt_fail_as(err, ERROR_NO_RESULT, "no winner at size %s: %s", size_label(size->size).text,
                      size->skipped ? size->skipped : reason);
}

static bool check_size(struct db *db, const struct run_result *result,
                       const struct size_result *size, struct arena *arena, gt_error *err) {
    const struct series *series = &result->series;
    struct tuning tuning = {0};
    db_tuning(db, series->id, size->size, size->layout, arena, &tuning);
    const bool tried = !size->skipped || (tuning.id && !size->empty);
    /* A shard's own file has no rival to tell what a skipped size would cost. */
    const bool left_to_others = result->of_shard && !size->empty &&
                                (size->idle || series->device.origin == ORIGIN_MEASURED);
    if (size->failed || (!tuning.winner_id && (tried || left_to_others)))
        return fail_without_winner(db, size, &tuning, arena, err);
    const enum service before = db_rival_service(db, series, size->size);
    if (!tuning.winner_id && before != SERVICE_NONE)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "size %s has a winner in the current definition, but this run skipped "
                          "it: %s\nTune it, or leave it out of the sizes.",
                          size_label(size->size).text, size->skipped);
    if (series->checked && tuning.telling == TELLING_NO && before == SERVICE_VERIFIED)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "size %s is verified in the current definition, but this one's reference "
                          "cannot tell a wrong result there; correct the code or its fills",
                          size_label(size->size).text);
    return true;
}

bool accept_check(struct db *db, const struct run_result *result, gt_error *err) {
    struct arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < result->size_count; i++)
        ok = check_size(db, result, &result->sizes[i], &arena, err);
    arena_free(&arena);
    return ok;
}

static bool all_acceptable(const struct run_result *results, size_t count, int64_t kernel_id) {
    for (size_t i = 0; i < count; i++)
        if (results[i].series.kernel_id == kernel_id && !results[i].acceptable)
            return false;
    return true;
}

static size_t first_of(const struct run_result *results, size_t count, int64_t kernel_id) {
    size_t i = 0;
    while (i < count && results[i].series.kernel_id != kernel_id)
        i++;
    return i;
}

static bool would_replace(const struct run_result *results, size_t count,
                          const struct current *before) {
    for (const struct series *s = before->series; s < before->series + before->count; s++)
        if (series_has_script(s) && !s->outdated && first_of(results, count, s->kernel_id) == count)
            return true;
    return false;
}

/* A run that only looks for missing finals, as each CMake build does, leaves the dates alone if it
 * finds none and its results answer already. An export then stays the same byte for byte. */
static bool changes_nothing(const struct run_result *results, size_t count,
                            const struct current *before) {
    const struct series *usual =
        series_default(before->series, before->count, results->series.device.id);
    bool same = usual && usual->kernel_id == results->series.kernel_id;
    for (const struct run_result *result = results; result < results + count; result++) {
        const struct series *stored = current_find(before, result->series.id);
        same &= result->finals_only && stored && !stored->outdated;
        for (size_t i = 0; i < result->size_count; i++)
            same &= !result->sizes[i].raced;
    }
    return same;
}

static void accept_all(struct remarks *remarks, const struct run_result *results, size_t count,
                       bool failed) {
    struct db *db = remarks->db;
    const struct series *first = NULL, *last = NULL;
    remarks->before = current_read(remarks, results->series.name);
    const bool held = (failed && would_replace(results, count, &remarks->before)) ||
                      changes_nothing(results, count, &remarks->before);
    for (size_t i = 0; i < count; i++) {
        const struct series *series = &results[i].series;
        if (held || !all_acceptable(results, count, series->kernel_id))
            continue;
        first = first ? first : series;
        last = series;
        db_require_stored(db, series, 0, &(struct run_facts){0});
        db_make_current(db, series->id, series->kernel_id == first->kernel_id);
    }
    remarks->after = current_read(remarks, results->series.name);
    for (size_t i = 0; i < count; i++)
        if (first_of(results, count, results[i].series.kernel_id) == i)
            remark_on_definition(remarks, &results[i].series);
    if (first && series_has_script(first)) {
        remark_on_defaults(remarks, first);
        remark_on_signatures(remarks, last);
    }
}

bool accept_results(const char *db_path, const struct run_result *results, size_t count,
                    bool failed, void (*notice)(const char *text), gt_error *err) {
    struct remarks remarks = {0};
    if (!db_open(db_path, DB_EDIT, &remarks.db, err))
        return false;
    db_begin_write(remarks.db);
    accept_all(&remarks, results, count, failed);
    const bool ok = db_end(remarks.db, err);
    for (size_t i = 0; ok && i < remarks.count; i++)
        notice(remarks.texts[i]);
    db_close(remarks.db);
    remarks_free(&remarks);
    return ok;
}

static void reinstate(struct db *db, const struct run_result *result, struct arena *arena) {
    const int64_t series_id = result->series.id;
    db_require_stored(db, &result->series, 0, &(struct run_facts){0});
    for (const struct size_result *size = result->sizes; size < result->sizes + result->size_count;
         size++) {
        struct tuning tuning = {0};
        db_tuning(db, series_id, size->size, size->layout, arena, &tuning);
        if (size->raced && tuning.winner_id && tuning.winner_id != size->winner_before)
            db_reinstate(db, series_id, tuning.id, size->winner_before);
    }
}

bool accept_none(const char *db_path, const struct run_result *results, size_t count,
                 gt_error *err) {
    struct db *db = NULL;
    struct arena arena = {0};
    if (!db_open(db_path, DB_EDIT, &db, err))
        return false;
    db_begin_write(db);
    for (size_t i = 0; i < count; i++)
        reinstate(db, &results[i], &arena);
    const bool ok = db_end(db, err);
    db_close(db);
    arena_free(&arena);
    return ok;
}
