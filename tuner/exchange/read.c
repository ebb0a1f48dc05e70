/* Makes a space and its measurements out of the entries that a format lists. */
#include "exchange/read.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "exchange/format.h"
#include "exchange/jsonfile.h"

enum { MAX_AXIS_VALUES = 4096 };

static bool read_value(struct recording *recording, const json_t *json, struct value *value) {
    if (json_is_integer(json))
        *value = value_integer(json_integer_value(json));
    else if (json_is_real(json))
        *value = value_real(json_real_value(json));
    else if (json_is_boolean(json))
        *value = value_boolean(json_is_true(json));
    else if (json_is_string(json))
        *value = value_text(json_string_length(json) ? format_name(recording, json) : "");
    else if (json) /* a list or a null is a name for a choice */
        *value = value_text(
            arena_own(&recording->arena, json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY)));
    return json;
}

static json_t *config_of(const struct format *format, json_t *entry) {
    return format->config_key ? json_object_get(entry, format->config_key) : entry;
}

static int value_order(const void *a, const void *b) {
    const struct value *x = a, *y = b;
    if (x->text || y->text)
        return x->text && y->text ? strcmp(x->text, y->text) : ORDER(!!x->text, !!y->text);
    return x->real != y->real ? ORDER(x->real, y->real) : ORDER(x->integer, y->integer);
}

/* As in a script, 32.0 is the integer 32 unless another value has a fraction. */
static void make_whole(struct axis *axis) {
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i].real != floor(axis->values[i].real) ||
            fabs(axis->values[i].real) > 0x1p53)
            return;
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i].kind == VALUE_REAL)
            axis->values[i] = value_integer((int64_t)axis->values[i].real);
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
        if (at == axis->count)
            *PUSH(axis->values, axis->count) = value;
    }
    make_whole(axis);
    mem_sort(axis->values, axis->count, sizeof *axis->values, value_order);
    return true;
}

static bool gather_space(struct recording *recording, const struct format *format,
                         const json_t *entries, const json_t *names, gt_error *err) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *key = json_array_get(names, i);
        struct axis axis = {.name = format_name(recording, key)};
        if (!axis.name || space_find(&recording->space, axis.name))
            return gt_fail(err, "the parameters' names must be distinct strings");
        if (!text_equal(axis.name, json_string_value(key)))
            return gt_fail(err, "the parameter '%s' has a control character in its name",
                           axis.name);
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

static bool is_ranked(const struct recorded_cell *cell) {
    return cell->present && cell->outcome == TRIAL_OK;
}

/* Turns the objective's values into costs. Positive ones keep their ratios. Others have none to
 * keep, so they run from 1 for the best to 2 for the worst. */
static void map_costs(struct recording *recording) {
    struct recorded_cell *cells =
        recording->configs->cells; /* those of all configs are one array */
    const size_t count = recording->config_count * recording->size_count;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++)
        if (is_ranked(&cells[i]))
            least = fmin(least, cells[i].cost), most = fmax(most, cells[i].cost);
    const double best = recording->maximised ? most : least;
    for (struct recorded_cell *cell = cells; cell < cells + count; cell++) {
        if (!is_ranked(cell))
            continue;
        if (least < DBL_MIN)
            cell->cost = 1 + (most > least ? fabs(cell->cost - best) / (most - least) : 0);
        else if (recording->maximised)
            cell->cost = 1 / cell->cost;
    }
}

static bool read_root(struct recording *recording, json_t *root, gt_error *err) {
    static const struct format *const formats[] = {&format_own, &format_cache, &format_t4};
    size_t at = 0;
    while (at < LENGTH(formats) && !json_object_get(root, formats[at]->mark))
        at++;
    if (at == LENGTH(formats))
        return gt_fail(err, "it is no gridtune recording, Kernel Tuner cache or T4 results file");
    const struct format *format = formats[at];
    json_t *entries = json_array(), *names = json_array();
    const bool ok = format->read_header(recording, root, entries, names, err) &&
                    (json_array_size(entries) || gt_fail(err, "it holds no measurements")) &&
                    gather_space(recording, format, entries, names, err) &&
                    read_entries(recording, format, root, entries, err);
    if (ok && recording->objective)
        map_costs(recording);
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
