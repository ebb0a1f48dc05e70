#include "measure/recording.h"

#include <math.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 1, MAX_AXIS_VALUES = 4096 };

static const char *text_field(struct recording *recording, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? arena_string(&recording->arena, text) : NULL;
}

/* Anything but a number in reach is "not known". */
static double number_field(const json_t *object, const char *key, double most) {
    const double number = json_number_value(json_object_get(object, key));
    return number > 0 && number <= most ? number : 0;
}

static bool read_value(struct recording *recording, const json_t *json, struct value *value) {
    if (json_is_integer(json))
        *value = value_integer(json_integer_value(json));
    else if (json_is_real(json))
        *value = value_real(json_real_value(json));
    else if (json_is_boolean(json))
        *value = value_boolean(json_is_true(json));
    else if (json_is_string(json))
        *value = value_text(json_string_value(json));
    else if (json) /* a list or a null is a name for a choice */
        *value = value_text(
            arena_own(&recording->arena, json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY)));
    return json;
}

/* A format lists its entries, and says where each has its config and what came of it. */
struct format {
    bool (*read_header)(struct recording *, json_t *root, json_t *entries, json_t *names,
                        gt_error *);
    const char *config_key; /* NULL if the parameters stand in the entry itself */
    bool (*read_entry)(const struct recording *, const json_t *root, const json_t *entry,
                       struct recorded_config *, gt_error *);
};

static json_t *config_of(const struct format *format, json_t *entry) {
    return format->config_key ? json_object_get(entry, format->config_key) : entry;
}

static int value_order(const void *a, const void *b) {
    const struct value *x = a, *y = b;
    if (x->text || y->text)
        return x->text && y->text ? strcmp(x->text, y->text) : ORDER(!!x->text, !!y->text);
    return ORDER(x->real, y->real);
}

static bool gather_axis(struct recording *recording, const struct format *format,
                        const json_t *entries, struct axis *axis, gt_error *err) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        struct value value;
        const json_t *config = config_of(format, json_array_get(entries, i));
        if (!read_value(recording, json_object_get(config, axis->name), &value))
            return gt_fail(err, "entry %zu has no value for '%s'", i + 1, axis->name);
        size_t at = 0;
        while (at < axis->count && !value_equal(&axis->values[at], &value))
            at++;
        if (at == MAX_AXIS_VALUES)
            return gt_fail(err, "'%s' has more than %d values", axis->name, MAX_AXIS_VALUES);
        if (at == axis->count) {
            value.text = arena_string(&recording->arena, value.text);
            *PUSH(axis->values, axis->count) = value;
        }
    }
    mem_sort(axis->values, axis->count, sizeof *axis->values, value_order);
    return true;
}

static bool gather_space(struct recording *recording, const struct format *format,
                         const json_t *entries, const json_t *names, gt_error *err) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        struct axis axis = {.name = arena_string(&recording->arena, name)};
        if (!name || space_find(&recording->space, name))
            return gt_fail(err, "the parameters' names must be distinct strings");
        const bool ok = gather_axis(recording, format, entries, &axis, err);
        arena_own(&recording->arena, axis.values);
        if (!ok || !space_add(&recording->space, axis, err))
            return false;
    }
    return recording->space.count > 0 || gt_fail(err, "it names no parameters");
}

static bool read_entries(struct recording *recording, const struct format *format,
                         const json_t *root, const json_t *entries, gt_error *err) {
    const size_t count = json_array_size(entries), sizes = recording->size_count;
    if ((double)count * (double)sizes > 2e7)
        return gt_fail(err, "it has more than the limit of 20 million measurements");
    struct recorded_cell *cells = arena_alloc(&recording->arena, count * sizes, sizeof *cells);
    recording->configs = arena_alloc(&recording->arena, count, sizeof *recording->configs);
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_array_get(entries, i);
        struct recorded_config *recorded = &recording->configs[recording->config_count++];
        struct config config;
        space_config(&recording->space, 0, &config);
        for (size_t s = 0; s < config.count; s++)
            read_value(recording,
                       json_object_get(config_of(format, entry), config.settings[s].name),
                       &config.settings[s].value);
        space_point(&recording->space, &config, &recorded->point);
        recorded->cells = &cells[i * sizes];
        if (!format->read_entry(recording, root, entry, recorded, err))
            return gt_fail_within(err, "entry %zu", i + 1);
    }
    return true;
}

static bool read_size(const json_t *json, struct size *size) {
    const size_t rank = json_is_array(json) ? json_array_size(json) : 1;
    *size = size_1d(1);
    for (size_t d = 0; d < MIN(rank, 3); d++) {
        const double length =
            json_number_value(json_is_array(json) ? json_array_get(json, d) : json);
        size->dim[d] =
            length >= 1 && length < 0x1p49 && length == floor(length) ? (int64_t)length : 0;
    }
    if (rank < 1 || rank > 3 || !size_valid(*size) || size_elements(*size) == 0)
        *size = size_1d(0);
    return size->dim[0] > 0;
}

static void set_sizes(struct recording *recording, size_t count) {
    recording->size_count = count;
    recording->sizes = arena_alloc(&recording->arena, count, sizeof *recording->sizes);
    recording->naive_us = arena_alloc(&recording->arena, count, sizeof *recording->naive_us);
}

static void add_keys(json_t *object, json_t *names) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
}

static bool set_time(struct recorded_cell *cell, double time_us, gt_error *err) {
    *cell = (struct recorded_cell){.present = true, .time_us = time_us};
    return (time_us > 0 && time_us < 1e15) || gt_fail(err, "its time is no positive number");
}

static void read_device(struct recording *recording, const json_t *json) {
    recording->device = (struct device){
        .name = text_field(recording, json, "name"),
        .arch = (int)number_field(json, "arch", 1e4),
        .sm_count = (int)number_field(json, "sm_count", 1e6),
        .memory_bytes = (int64_t)number_field(json, "memory_bytes", 1e15),
        .l2_bytes = (int64_t)number_field(json, "l2_bytes", 1e15),
        .peak_gbps = number_field(json, "peak_gbps", 1e9),
        .threads_per_sm = (int)number_field(json, "threads_per_sm", 1e6),
        .shared_per_block = (int)number_field(json, "shared_per_block", 1e9),
    };
}

static bool own_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                       gt_error *err) {
    if (json_integer_value(json_object_get(root, "gridtune_recording")) != FORMAT_VERSION)
        return gt_fail(err, "it is of a newer format; update gridtune");
    recording->kernel = text_field(recording, root, "kernel");
    recording->fingerprint = text_field(recording, root, "fingerprint");
    recording->definition = text_field(recording, root, "definition");
    read_device(recording, json_object_get(root, "device"));
    const json_t *sizes = json_object_get(root, "sizes");
    if (!mode_parse(text_field(recording, root, "mode"), &recording->mode) ||
        !json_array_size(sizes))
        return gt_fail(err, "its mode or its sizes are missing");
    set_sizes(recording, json_array_size(sizes));
    for (size_t i = 0; i < recording->size_count; i++) {
        if (!read_size(json_object_get(json_array_get(sizes, i), "size"), &recording->sizes[i]))
            return gt_fail(err, "size %zu is no size", i + 1);
        recording->naive_us[i] = number_field(json_array_get(sizes, i), "naive_us", 1e15);
    }
    json_array_extend(entries, json_object_get(root, "variants"));
    add_keys(json_object_get(json_array_get(entries, 0), "config"), names);
    return true;
}

/* A cell is a time, [time, spread], the name of an outcome, or null. */
static bool own_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                      struct recorded_config *recorded, gt_error *err) {
    (void)root;
    const json_t *times = json_object_get(entry, "time_us");
    if (json_array_size(times) != recording->size_count)
        return gt_fail(err, "it needs one time for each of the %zu sizes", recording->size_count);
    recorded->registers = (int)number_field(entry, "registers", 1e4);
    recorded->blocks_per_sm = (int)number_field(entry, "blocks_per_sm", 1e4);
    for (size_t i = 0; i < recording->size_count; i++) {
        const json_t *json = json_array_get(times, i);
        const json_t *time = json_is_array(json) ? json_array_get(json, 0) : json;
        const int outcome = name_position(outcome_names, json_string_value(json));
        struct recorded_cell *cell = &recorded->cells[i];
        if (outcome > TRIAL_OK)
            *cell = (struct recorded_cell){.present = true, .outcome = (enum outcome)outcome};
        else if (!json_is_null(json) && !set_time(cell, json_number_value(time), err))
            return false;
        cell->spread = fmax(0, fmin(1, json_number_value(json_array_get(json, 1))));
    }
    return true;
}

static bool cache_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                         gt_error *err) {
    (void)err;
    recording->kernel = text_field(recording, root, "kernel_name");
    recording->device.name = text_field(recording, root, "device_name");
    set_sizes(recording, 1);
    read_size(json_object_get(root, "problem_size"), recording->sizes);
    json_t *cache = json_object_get(root, "cache");
    for (void *at = json_object_iter(cache); at; at = json_object_iter_next(cache, at))
        json_array_append(entries, json_object_iter_value(at));
    json_array_extend(names, json_object_get(root, "tune_params_keys"));
    if (!json_array_size(names))
        add_keys(json_object_get(root, "tune_params"), names);
    return true;
}

/* Both tools name a failure with a word. A config that breaks the constraints was never tried. */
static void set_failure(struct recorded_cell *cell, const char *word) {
    const bool tried = !strcasestr(word, "invalid") && !strcasestr(word, "constraint");
    *cell = (struct recorded_cell){.present = tried,
                                   .outcome = strcasestr(word, "compil")    ? TRIAL_NO_COMPILE
                                              : strcasestr(word, "correct") ? TRIAL_WRONG
                                              : strcasestr(word, "timeout") ? TRIAL_TIMEOUT
                                                                            : TRIAL_NO_LAUNCH};
}

static bool cache_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                        struct recorded_config *recorded, gt_error *err) {
    (void)recording, (void)root;
    const json_t *time = json_object_get(entry, "time");
    const char *word = json_string_value(json_object_get(entry, "__error__"));
    const char *objective = json_string_value(json_object_get(root, "objective"));
    word = word ? word : json_string_value(time);
    if (!word && !time && objective)
        word = json_string_value(json_object_get(entry, objective));
    char *end = NULL;
    if (word && !(strtod(word, &end) > 0 && !*end)) {
        set_failure(recorded->cells, word);
        return true;
    }
    return set_time(recorded->cells, 1000 * (word ? strtod(word, NULL) : json_number_value(time)),
                    err);
}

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
    recording->kernel = text_field(recording, metadata, "kernel");
    read_device(recording, json_object_get(metadata, "device"));
    mode_parse(text_field(recording, metadata, "mode"), &recording->mode);
    set_sizes(recording, 1);
    read_size(json_object_get(metadata, "size"), recording->sizes);
    json_array_extend(entries, json_object_get(root, "results"));
    add_keys(json_object_get(json_array_get(entries, 0), "configuration"), names);
    return true;
}

static bool t4_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                     struct recorded_config *recorded, gt_error *err) {
    (void)recording;
    const char *word = json_string_value(json_object_get(entry, "invalidity"));
    const json_t *measurements = json_object_get(entry, "measurements"), *time = NULL;
    for (size_t i = 0; i < json_array_size(measurements); i++)
        if (text_equal(json_string_value(json_object_get(json_array_get(measurements, i), "name")),
                       "time"))
            time = json_array_get(measurements, i);
    if (!word || text_equal(word, "correct"))
        word = json_string_value(json_object_get(time, "value"));
    if (word) {
        set_failure(recorded->cells, word);
        return true;
    }
    const char *unit = json_string_value(json_object_get(time, "unit"));
    if (!unit || !*unit)
        unit = json_string_value(json_object_get(json_object_get(root, "metadata"), "timeunit"));
    const double unit_us = t4_unit_us(unit ? unit : "ms");
    if (!time || unit_us == 0)
        return gt_fail(err, "it has no measurement named 'time' in s, ms, us or ns");
    return set_time(recorded->cells, unit_us * json_number_value(json_object_get(time, "value")),
                    err);
}

static bool read_root(struct recording *recording, json_t *root, gt_error *err) {
    static const struct {
        const char *mark;
        struct format format;
    } formats[] = {{"gridtune_recording", {own_header, "config", own_entry}},
                   {"cache", {cache_header, NULL, cache_entry}},
                   {"results", {t4_header, "configuration", t4_entry}}};
    size_t at = 0;
    while (at < LENGTH(formats) && !json_object_get(root, formats[at].mark))
        at++;
    if (at == LENGTH(formats))
        return gt_fail(err, "it is no gridtune recording, Kernel Tuner cache or T4 results file");
    const struct format *format = &formats[at].format;
    json_t *entries = json_array(), *names = json_array();
    const bool ok = format->read_header(recording, root, entries, names, err) &&
                    (json_array_size(entries) || gt_fail(err, "it holds no measurements")) &&
                    gather_space(recording, format, entries, names, err) &&
                    read_entries(recording, format, root, entries, err);
    json_decref(entries);
    json_decref(names);
    return ok;
}

bool recording_read(const char *path, const char *text, struct recording *recording,
                    gt_error *err) {
    *recording = (struct recording){.path = path};
    json_t *root = NULL;
    struct digest digest = {""};
    const bool ok = json_read_file(path, text, &root, &digest, err) &&
                    (read_root(recording, root, err) || gt_fail_within(err, "%s", path));
    json_decref(root);
    recording->device.origin = ORIGIN_REPLAYED;
    recording->card = label_format("file-%s", digest.hex);
    recording->names_device = recording->device.name;
    recording->device.name = recording->names_device ? recording->device.name : "unknown";
    return ok;
}

void recording_free(struct recording *recording) {
    arena_free(&recording->arena);
}
