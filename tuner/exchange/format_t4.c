/* T4 results, the exchange format of several auto-tuners. */
#include "exchange/format.h"

static double t4_unit_us(const char *unit) {
    static const struct {
        const char *names;
        double us;
    } units[] = {{"ms milliseconds miliseconds millisecond", 1e3},
                 {"s seconds second", 1e6},
                 {"us microseconds microsecond", 1},
                 {"ns nanoseconds nanosecond", 1e-3}};
    for (size_t i = 0; unit && i < LENGTH(units); i++)
        if (text_has_word(units[i].names, unit))
            return units[i].us;
    return 0;
}

static bool t4_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                      gt_error *err) {
    (void)err;
    const json_t *metadata = json_object_get(root, "metadata"); /* as `export` writes it */
    recording->kernel = format_text(recording, metadata, "kernel");
    format_device(recording, json_object_get(metadata, "device"));
    mode_parse(format_text(recording, metadata, "mode"), &recording->mode);
    format_set_sizes(recording, 1);
    format_size(json_object_get(metadata, "size"), recording->sizes);
    json_array_extend(entries, json_object_get(root, "results"));
    format_add_keys(json_object_get(json_array_get(entries, 0), "configuration"), names);
    return true;
}

static const json_t *find_time(const json_t *entry) {
    const json_t *measurements = json_object_get(entry, "measurements");
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        const json_t *measurement = json_array_get(measurements, i);
        if (text_equal(json_string_value(json_object_get(measurement, "name")), "time"))
            return measurement;
    }
    return NULL;
}

/* The word for what went wrong, or NULL. */
static const char *find_failure(const json_t *entry, const json_t *value) {
    const char *word = json_string_value(json_object_get(entry, "invalidity"));
    const json_t *correctness = json_object_get(entry, "correctness");
    if (word && !text_equal(word, "correct"))
        return word;
    if (json_is_string(value))
        return json_string_value(value);
    return json_is_number(correctness) && json_number_value(correctness) == 0 ? "correctness"
                                                                              : NULL;
}

/* A value is a number or a list of samples. */
static double mean_of(const json_t *value) {
    const size_t count = json_array_size(value);
    double sum = json_number_value(value);
    for (size_t i = 0; i < count; i++)
        sum += json_number_value(json_array_get(value, i));
    return sum / (double)MAX(count, 1);
}

static bool t4_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                     struct recorded_config *recorded, gt_error *err) {
    (void)recording;
    const json_t *time = find_time(entry);
    const json_t *value = time ? json_object_get(time, "value")
                               : json_object_get(json_object_get(entry, "times"), "runtimes");
    const char *failure = find_failure(entry, value);
    if (failure) {
        format_set_failure(recorded->cells, failure);
        return true;
    }
    const char *unit = json_string_value(json_object_get(time, "unit"));
    if (!unit || !*unit)
        unit = json_string_value(json_object_get(json_object_get(root, "metadata"), "timeunit"));
    const double unit_us = t4_unit_us(unit ? unit : "ms");
    if (!value || unit_us == 0)
        return gt_fail(err,
                       "it has no runtimes and no measurement named 'time' in s, ms, us or ns");
    return format_set_time(recorded->cells, unit_us * mean_of(value), err);
}

const struct format format_t4 = {"results", "configuration", t4_header, t4_entry};
