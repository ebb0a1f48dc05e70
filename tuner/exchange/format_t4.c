/* T4 results, the exchange format of several auto-tuners. */
#include <ctype.h>

#include "exchange/format.h"

static double t4_unit_us(const char *unit) {
    static const struct {
        const char *names;
        double us;
    } units[] = {{"ms milliseconds miliseconds millisecond", 1e3},
                 {"s seconds second", 1e6},
                 {"us microseconds microsecond", 1},
                 {"ns nanoseconds nanosecond", 1e-3}};
    struct label word = label_format("%s", unit);
    word.text[0] = (char)tolower((unsigned char)word.text[0]); /* KTT has "Microseconds" */
    for (size_t i = 0; i < LENGTH(units); i++)
        if (text_has_word(units[i].names, word.text))
            return units[i].us;
    return 0;
}

static const json_t *find_measurement(const json_t *entry, const char *name) {
    const json_t *measurements = json_object_get(entry, "measurements");
    for (size_t i = 0; name && i < json_array_size(measurements); i++) {
        const json_t *measurement = json_array_get(measurements, i);
        if (text_equal(json_string_value(json_object_get(measurement, "name")), name))
            return measurement;
    }
    return NULL;
}

static bool t4_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                      gt_error *err) {
    const json_t *metadata = json_object_get(root, "metadata"); /* as `export` writes it */
    recording->kernel = format_text(recording, metadata, "kernel");
    format_device(recording, json_object_get(metadata, "device"));
    mode_parse(format_text(recording, metadata, "mode"), &recording->mode);
    format_set_sizes(recording, 1);
    format_size(json_object_get(metadata, "size"), recording->sizes);
    json_array_extend(entries, json_object_get(root, "results"));
    format_add_keys(json_object_get(json_array_get(entries, 0), "configuration"), names);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *objective = format_objective_key(json_object_get(entry, "objectives"));
        if (!recording->objective && find_measurement(entry, objective)) {
            if (!format_set_objective(recording, objective,
                                      json_object_get(metadata, "objective_higher_is_better"), err))
                return false;
            if (!text_equal(recording->objective, objective))
                return gt_fail(err, "the objective '%s' has a control character in its name",
                               recording->objective);
        }
        if (!json_object_get(metadata, "origin")) /* in our own, a string is a string */
            format_unquote_numbers(json_object_get(entry, "configuration"));
    }
    return true;
}

/* The word for what went wrong, or NULL. */
static const char *find_failure(const json_t *entry, const json_t *time) {
    const char *word = json_string_value(json_object_get(entry, "invalidity"));
    const json_t *correctness = json_object_get(entry, "correctness");
    double number = 0;
    if (word && !text_equal(word, "correct"))
        return word;
    if (json_is_string(time) && !format_real(time, &number))
        return json_string_value(time);
    const bool wrong =
        json_is_false(correctness) || (format_real(correctness, &number) && number == 0);
    return wrong ? "correctness" : NULL;
}

static const char *find_unit(const json_t *root, const json_t *time) {
    const json_t *unit = json_object_get(time, "unit");
    if (!json_string_length(unit))
        unit = json_object_get(json_object_get(root, "metadata"), "timeunit");
    return json_string_length(unit) ? json_string_value(unit) : "ms";
}

static bool t4_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                     struct recorded_config *recorded, gt_error *err) {
    const json_t *time = find_measurement(entry, "time");
    time = time ? time : find_measurement(entry, "TotalDuration");
    const json_t *value = time ? json_object_get(time, "value")
                               : json_object_get(json_object_get(entry, "times"), "runtimes");
    const char *failure = find_failure(entry, value), *unit = find_unit(root, time);
    double mean = 0;
    const double time_us = format_real(value, &mean) ? t4_unit_us(unit) * mean : 0;
    if (failure)
        format_set_failure(recorded->cells, failure);
    else if (recording->objective)
        format_set_score(recorded->cells,
                         json_object_get(find_measurement(entry, recording->objective), "value"),
                         time_us);
    else if (!value)
        return gt_fail(err, "it has no runtimes and no measurement named 'time'");
    else if (t4_unit_us(unit) == 0)
        return gt_fail(err, "its time is in '%s', not in s, ms, us or ns", unit);
    else
        return format_set_time(recorded->cells, time_us, err);
    return true;
}

const struct format format_t4 = {"results", "configuration", t4_header, t4_entry};
