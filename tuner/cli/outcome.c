#include "cli/outcome.h"

#include "report/summary.h"
#include "run/accept.h"

static void summarise(struct db *db, const struct run_result *result, struct summary *summary) {
    *summary = (struct summary){.series = result->series, .of_run = true};
    for (size_t i = 0; i < result->size_count; i++)
        *PUSH(summary->rows, summary->row_count) =
            (struct summary_row){.size = result->sizes[i].size,
                                 .layout = result->sizes[i].layout,
                                 .evaluated = result->sizes[i].evaluated,
                                 .skipped = result->sizes[i].skipped};
    summary_fill(db, summary);
}

static void show(struct args *args, const struct summary *summaries, size_t count, bool listed,
                 json_t *signatures) {
    if (!args->value[FLAG_JSON]) {
        for (size_t i = 0; i < count; i++) {
            text_add(&args->out, args->out.length ? "\n" : "");
            summary_text(&summaries[i], &args->out);
        }
        return;
    }
    json_t *json = summary_json(summaries);
    if (listed)
        json_object_set_new(json, "devices", json_array());
    for (size_t i = 0; listed && i < count; i++)
        json_array_append_new(json_object_get(json, "devices"), summary_json(&summaries[i]));
    json_array_append_new(signatures, json);
}

static bool is_idle_shard(const struct run_result *result) {
    bool idle = false;
    for (size_t i = 0; i < result->size_count; i++) {
        if (!result->sizes[i].skipped)
            return false;
        idle |= result->sizes[i].idle;
    }
    return idle && result->of_shard;
}

/* What one shard lacks another may have, so it fails only if it did work and nothing passed. */
static bool judge(struct db *db, struct run_result *result, const struct summary *summary,
                  bool names_device, gt_error *err) {
    const char *device = names_device ? result->series.device.name : "";
    if (!summary_first_won(summary))
        return is_idle_shard(result) ||
               gt_fail_as(err, ERROR_NO_RESULT, "no winner%s%s: %s", *device ? " on " : "", device,
                          summary_first_trouble(summary));
    result->acceptable = accept_check(db, result, err);
    if (result->of_shard)
        error_clear(err);
    return result->acceptable || result->of_shard ||
           (*device && gt_fail_within(err, "on %s", device));
}

bool report_runs(struct args *args, struct run_result *results, size_t count, bool listed,
                 json_t *signatures, gt_error *err) {
    struct summary *summaries = arena_alloc(&args->arena, count, sizeof *summaries);
    struct db *db = NULL;
    if (!db_open(args->value[FLAG_DB], DB_READ, &db, err))
        return false;
    db_begin_read(db);
    bool passed = true;
    for (size_t i = 0; i < count; i++) {
        summarise(db, &results[i], &summaries[i]);
        passed = passed && judge(db, &results[i], &summaries[i], count > 1, err);
    }
    const bool ok = db_end(db, err);
    db_close(db);
    if (ok)
        show(args, summaries, count, listed, signatures);
    for (size_t i = 0; i < count; i++)
        summary_free(&summaries[i]);
    return ok && passed;
}
