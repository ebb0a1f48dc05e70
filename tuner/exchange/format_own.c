/* gridtune's own recordings, as `export --format recording` writes them. */
#include <math.h>

#include "exchange/format.h"

enum { FORMAT_VERSION = 1 };

static bool own_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                       gt_error *err) {
    const json_int_t version = json_integer_value(json_object_get(root, "gridtune_recording"));
    if (version != FORMAT_VERSION)
        return gt_fail(err, version > FORMAT_VERSION
                                ? "it is of a newer format; update gridtune"
                                : "its gridtune_recording is no format number");
    if (format_objective_key(json_object_get(root, "objective")))
        recording->objective = format_text(recording, root, "objective");
    recording->kernel = format_text(recording, root, "kernel");
    recording->fingerprint = format_text(recording, root, "fingerprint");
    recording->definition = format_text(recording, root, "definition");
    format_device(recording, json_object_get(root, "device"));
    const json_t *sizes = json_object_get(root, "sizes");
    if (!mode_parse(format_text(recording, root, "mode"), &recording->mode) ||
        !json_array_size(sizes))
        return gt_fail(err, "its mode or its sizes are missing");
    format_set_sizes(recording, json_array_size(sizes));
    for (size_t i = 0; i < recording->size_count; i++) {
        if (!format_size(json_object_get(json_array_get(sizes, i), "size"), &recording->sizes[i]))
            return gt_fail(err, "size %zu is no size", i + 1);
        recording->naive_us[i] = format_number(json_array_get(sizes, i), "naive_us", 1e15);
    }
    json_array_extend(entries, json_object_get(root, "variants"));
    format_add_keys(json_object_get(json_array_get(entries, 0), "config"), names);
    return true;
}

/* `json` is a time, [time, spread], the name of an outcome, or null. */
static bool read_cell(const json_t *json, struct recorded_cell *cell, gt_error *err) {
    const json_t *time = json_is_array(json) ? json_array_get(json, 0) : json;
    const int outcome = name_position(outcome_names, json_string_value(json));
    if (outcome > TRIAL_OK)
        *cell = (struct recorded_cell){.present = true, .outcome = (enum outcome)outcome};
    else if (json && !json_is_null(json) && !format_set_time(cell, json_number_value(time), err))
        return false;
    cell->spread = fmax(0, fmin(1, json_number_value(json_array_get(json, 1))));
    return true;
}

/* A cost with no time is a result too. */
static bool read_cost(const json_t *json, struct recorded_cell *cell, gt_error *err) {
    if (cell->outcome != TRIAL_OK || (!cell->present && json_is_null(json)))
        return true;
    cell->present = true;
    cell->cost = json_number_value(json);
    return cell->cost > 0 || gt_fail(err, "its cost is no positive number");
}

static bool own_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                      struct recorded_config *recorded, gt_error *err) {
    (void)root;
    const json_t *times = json_object_get(entry, "time_us"),
                 *costs = json_object_get(entry, "cost");
    if ((times || !recording->objective) && json_array_size(times) != recording->size_count)
        return gt_fail(err, "it needs one time for each of the %zu sizes", recording->size_count);
    if (recording->objective && json_array_size(costs) != recording->size_count)
        return gt_fail(err, "it needs one cost for each of the %zu sizes", recording->size_count);
    recorded->registers = (int)format_number(entry, "registers", 1e4);
    recorded->blocks_per_sm = (int)format_number(entry, "blocks_per_sm", 1e4);
    for (size_t i = 0; i < recording->size_count; i++)
        if (!read_cell(json_array_get(times, i), &recorded->cells[i], err) ||
            (recording->objective &&
             !read_cost(json_array_get(costs, i), &recorded->cells[i], err)))
            return false;
    return true;
}

const struct format format_own = {"gridtune_recording", "config", own_header, own_entry};
