#include "cli/outcome.h"

#include "report/summary.h"

static bool summarise(const struct args *args, const struct run_result *result,
                      struct summary *summary, gt_error *err) {
    struct db *db = NULL;
    *summary = (struct summary){.series = result->series, .of_run = true};
    for (size_t i = 0; i < result->size_count; i++)
        *PUSH(summary->rows, summary->row_count) =
            (struct summary_row){.size = result->sizes[i].size,
                                 .layout = result->sizes[i].layout,
                                 .evaluated = result->sizes[i].evaluated,
                                 .skipped = result->sizes[i].skipped};
    if (!db_open(args->value[FLAG_DB], DB_READ, &db, err))
        return false;
    db_begin_read(db);
    summary_fill(db, summary);
    const bool ok = db_end(db, err);
    db_close(db);
    return ok;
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

static bool is_idle_shard(const struct args *args, const struct run_result *result) {
    bool idle = false;
    for (size_t i = 0; i < result->size_count; i++) {
        if (!result->sizes[i].skipped)
            return false;
        idle |= result->sizes[i].idle;
    }
    return idle && args->value[FLAG_SHARD];
}

bool report_runs(struct args *args, const struct run_result *results, size_t count, bool listed,
                 json_t *signatures, gt_error *err) {
    struct summary *summaries = arena_alloc(&args->arena, count, sizeof *summaries);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = summarise(args, &results[i], &summaries[i], err);
    if (ok)
        show(args, summaries, count, listed, signatures);
    for (size_t i = 0; ok && i < count; i++)
        ok = summary_first_won(&summaries[i]) || is_idle_shard(args, &results[i]) ||
             gt_fail_as(err, ERROR_NO_RESULT, "no winner%s%s: %s", count > 1 ? " on " : "",
                        count > 1 ? results[i].series.device.name : "",
                        summary_first_trouble(&summaries[i]));
    for (size_t i = 0; i < count; i++)
        summary_free(&summaries[i]);
    return ok;
}
