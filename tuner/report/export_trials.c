/* One device's trials: at one size as T4 results, or at all sizes as a recording for --replay. */
#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "report/export.h"

static json_t *t4_result(const struct stored_trial *stored) {
    static const char *const invalidities[] = {"correct",     "compile", "runtime",
                                               "correctness", "runtime", "timeout"};
    const struct trial *trial = &stored->trial;
    const bool ok = trial->outcome == TRIAL_OK;
    json_t *measurements = ok ? json_pack("[{ss so ss}]", "name", "time", "value",
                                          json_of_number(trial->time_us / 1000), "unit", "ms")
                              : json_array();
    return json_pack("{so s{} ss si so s[s]}", "configuration", json_of_config(stored->config),
                     "times", "invalidity", invalidities[trial->outcome], "correctness", ok,
                     "measurements", measurements, "objectives", "time");
}

static bool find_station(const struct export *export, const struct station **station,
                         gt_error *err) {
    const struct chart *chart = export->charts;
    *station = chart->stations;
    if (!export->size.dim[0])
        return chart->station_count == 1 ||
               gt_fail(err, "a T4 file holds one size, and '%s' has %zu; choose one with --n",
                       chart->series.name, chart->station_count);
    for (; *station < chart->stations + chart->station_count; ++*station)
        if (size_equal((*station)->tuning.size, export->size))
            return true;
    return gt_fail_as(err, ERROR_NO_RESULT, "'%s' was not tuned at size %s", chart->series.name,
                      size_label(export->size).text);
}

bool export_t4(struct db *db, struct export *export, struct text *out, gt_error *err) {
    const struct series *series = &export->charts->series;
    const struct station *station = NULL;
    struct stored_trial *trials = NULL;
    if (!find_station(export, &station, err))
        return false;
    json_t *results = json_array();
    const size_t count = db_trials(db, station->tuning.id, &export->arena, &trials);
    for (size_t i = 0; i < count; i++)
        if (trials[i].live)
            json_array_append_new(results, t4_result(&trials[i]));
    json_finish(json_pack("{ss s{ss so so so ss ss} so}", "schema_version", "1.0.0", "metadata",
                          "timeunit", "milliseconds", "kernel", json_of_text(series->name),
                          "device", json_of_device(&series->device), "size",
                          json_of_size(station->tuning.size), "mode", mode_name(series->mode),
                          "origin", origin_names[series->device.origin], "results", results),
                out);
    return true;
}

/* Only finalists have a spread worth keeping. */
static json_t *recorded_cell(const struct trial *trial) {
    if (trial->outcome != TRIAL_OK)
        return json_string(outcome_names[trial->outcome]);
    json_t *time = json_real(strtod(label_format("%.5g", trial->time_us).text, NULL));
    return trial->standing == STANDING_DROPPED
               ? time
               : json_pack("[oo]", time, json_of_loss(trial->spread));
}

static void record_station(struct db *db, struct export *export, size_t position, json_t *variants,
                           struct index *by_id) {
    const struct chart *chart = export->charts;
    struct stored_trial *trials = NULL;
    const size_t count =
        db_trials(db, chart->stations[position].tuning.id, &export->arena, &trials);
    for (const struct stored_trial *stored = trials; stored < trials + count; stored++) {
        size_t row = json_array_size(variants);
        if (!stored->live)
            continue;
        if (!index_find(by_id, (uint64_t)stored->variant_id, &row)) {
            json_t *times = json_array();
            while (json_array_size(times) < chart->station_count)
                json_array_append_new(times, json_null());
            json_array_append_new(
                variants, json_pack("{so si si so}", "config", json_of_config(stored->config),
                                    "registers", stored->trial.registers, "blocks_per_sm",
                                    stored->trial.blocks_per_sm, "time_us", times));
            index_put(by_id, (uint64_t)stored->variant_id, row);
        }
        json_array_set_new(json_object_get(json_array_get(variants, row), "time_us"), position,
                           recorded_cell(&stored->trial));
    }
}

/* One item to a line, so that the file reads and diffs well. It frees the list. */
static void add_lines(const char *key, json_t *list, struct text *out) {
    text_addf(out, ",\n\"%s\": [", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *line = json_dumps(json_array_get(list, i), JSON_COMPACT | JSON_REAL_PRECISION(15));
        text_addf(out, "%s\n%s", i ? "," : "", line);
        free(line);
    }
    text_add(out, "]");
    json_decref(list);
}

bool export_recording(struct db *db, struct export *export, struct text *out, gt_error *err) {
    (void)err;
    const struct chart *chart = export->charts;
    const struct series *series = &chart->series;
    json_t *sizes = json_array(), *variants = json_array();
    struct index by_id = {0};
    for (size_t i = 0; i < chart->station_count; i++) {
        const struct tuning *tuning = &chart->stations[i].tuning;
        json_array_append_new(sizes, json_pack("{so so}", "size", json_of_size(tuning->size),
                                               "naive_us", json_of_number(tuning->naive_us)));
        record_station(db, export, i, variants, &by_id);
    }
    index_free(&by_id);
    json_finish(json_pack("{si so so so ss so}", "gridtune_recording", 1, "kernel",
                          json_of_text(series->name), "fingerprint",
                          json_of_text(series->kind == KIND_IMPORTED ? NULL : series->fingerprint),
                          "definition", json_of_text(series->verified ? series->definition : NULL),
                          "mode", mode_name(series->mode), "device",
                          json_of_device(&series->device)),
                out);
    out->length -= strlen("}\n");
    add_lines("sizes", sizes, out);
    add_lines("variants", variants, out);
    text_add(out, "}\n");
    return true;
}
