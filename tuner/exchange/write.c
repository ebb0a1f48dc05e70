#include "exchange/write.h"

#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "exchange/json.h"

static json_t *t4_result(const struct stored_trial *stored, const char *objective) {
    static const char *const invalidities[] = {"correct",     "compile", "runtime",
                                               "correctness", "runtime", "timeout"};
    const struct trial *trial = &stored->trial;
    const bool ok = trial->outcome == TRIAL_OK;
    json_t *measurements = ok && trial->time_us > 0
                               ? json_pack("[{ss so ss}]", "name", "time", "value",
                                           json_of_number(trial->time_us / 1000), "unit", "ms")
                               : json_array();
    if (ok &&
        *objective) /* as a cost, since the direction and scale of the original are not kept */
        json_array_append_new(
            measurements, json_pack("{ss so}", "name", "cost", "value", json_real(trial->cost)));
    return json_pack("{so s{} ss si so s[s]}", "configuration", json_of_config(stored->config),
                     "times", "invalidity", invalidities[trial->outcome], "correctness", ok,
                     "measurements", measurements, "objectives", *objective ? "cost" : "time");
}

void write_t4(struct db *db, const struct series *series, const struct tuning *tuning,
              struct text *out) {
    struct arena arena = {0};
    struct stored_trial *trials = NULL;
    json_t *results = json_array();
    const size_t count = db_trials(db, tuning->id, &arena, &trials);
    for (size_t i = 0; i < count; i++)
        if (trials[i].live)
            json_array_append_new(results, t4_result(&trials[i], series->objective));
    json_finish(json_pack("{ss s{ss so so so ss ss} so}", "schema_version", "1.0.0", "metadata",
                          "timeunit", "milliseconds", "kernel", json_of_text(series->name),
                          "device", json_of_device(&series->device), "size",
                          json_of_size(tuning->size), "mode", mode_name(series->mode), "origin",
                          origin_names[series->device.origin], "results", results),
                out);
    arena_free(&arena);
}

/* Only finalists have a spread worth keeping. */
static json_t *recorded_cell(const struct trial *trial) {
    if (trial->outcome != TRIAL_OK)
        return json_string(outcome_names[trial->outcome]);
    if (trial->time_us <= 0)
        return json_null();
    json_t *time = json_real(strtod(label_format("%.5g", trial->time_us).text, NULL));
    return trial->standing == STANDING_DROPPED
               ? time
               : json_pack("[oo]", time, json_of_loss(trial->spread));
}

struct recorder {
    const struct series *series;
    size_t size_count;
    json_t *variants;
    struct index by_id;
};

static json_t *nulls(size_t count) {
    json_t *list = json_array();
    while (json_array_size(list) < count)
        json_array_append_new(list, json_null());
    return list;
}

static void record_trial(struct recorder *recorder, const struct stored_trial *stored,
                         size_t position) {
    const struct trial *trial = &stored->trial;
    size_t row = json_array_size(recorder->variants);
    if (!index_find(&recorder->by_id, (uint64_t)stored->variant_id, &row)) {
        json_array_append_new(
            recorder->variants,
            json_pack("{so si si so so*}", "config", json_of_config(stored->config), "registers",
                      trial->registers, "blocks_per_sm", trial->blocks_per_sm, "time_us",
                      nulls(recorder->size_count), "cost",
                      *recorder->series->objective ? nulls(recorder->size_count) : NULL));
        index_put(&recorder->by_id, (uint64_t)stored->variant_id, row);
    }
    const json_t *variant = json_array_get(recorder->variants, row);
    json_array_set_new(json_object_get(variant, "time_us"), position, recorded_cell(trial));
    if (trial->cost > 0)
        json_array_set_new(json_object_get(variant, "cost"), position, json_real(trial->cost));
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

/* A recording vouches for its code by naming the definition. It cannot carry a failure that is
 * stored elsewhere or has left the space, nor a reference that could not tell, so with those it
 * does not. */
static bool can_vouch(struct db *db, const struct series *series, const struct tuning *tunings,
                      size_t count) {
    bool can = series->checked && !db_has_hidden_failure(db, series);
    for (size_t i = 0; i < count; i++)
        can &= tunings[i].telling != TELLING_NO;
    return can;
}

/* A replay is of the script's own strides. */
static size_t scripted_tunings(struct db *db, const struct series *series, struct arena *arena,
                               struct tuning **tunings) {
    const size_t count = db_tunings(db, series->id, arena, tunings);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!*(*tunings)[i].layout)
            (*tunings)[kept++] = (*tunings)[i];
    return kept;
}

/* Sizes with no winner are there too, for their failures. */
void write_recording(struct db *db, const struct series *series, struct text *out) {
    struct arena arena = {0};
    struct tuning *tunings = NULL;
    struct recorder recorder = {series, scripted_tunings(db, series, &arena, &tunings),
                                .variants = json_array()};
    json_t *sizes = json_array();
    for (size_t i = 0; i < recorder.size_count; i++) {
        struct stored_trial *trials = NULL;
        json_array_append_new(sizes, json_pack("{so so}", "size", json_of_size(tunings[i].size),
                                               "naive_us", json_of_number(tunings[i].naive_us)));
        const size_t count = db_trials(db, tunings[i].id, &arena, &trials);
        for (const struct stored_trial *stored = trials; stored < trials + count; stored++)
            if (stored->live)
                record_trial(&recorder, stored, i);
    }
    json_finish(
        json_pack(
            "{si so so so ss so so*}", "gridtune_recording", 1, "kernel",
            json_of_text(series->name), "fingerprint",
            json_of_text(series_has_script(series) ? series->fingerprint : NULL), "definition",
            json_of_text(can_vouch(db, series, tunings, recorder.size_count) ? series->definition
                                                                             : NULL),
            "mode", mode_name(series->mode), "device", json_of_device(&series->device), "objective",
            *series->objective ? json_of_text(series->objective) : NULL),
        out);
    out->length -= strlen("}\n");
    add_lines("sizes", sizes, out);
    add_lines("variants", recorder.variants, out);
    text_add(out, "}\n");
    index_free(&recorder.by_id);
    arena_free(&arena);
}
