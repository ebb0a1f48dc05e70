/* Kernel Tuner's cache files. */
#include "exchange/format.h"

/* A time this long is a penalty that stands for a failure. */
static const double FAILED_MS = 1e19;

static bool cache_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                         gt_error *err) {
    recording->kernel = format_text(recording, root, "kernel_name");
    recording->device.name = format_text(recording, root, "device_name");
    format_set_sizes(recording, 1);
    format_size(json_object_get(root, "problem_size"), recording->sizes);
    json_t *cache = json_object_get(root, "cache");
    for (void *at = json_object_iter(cache); at; at = json_object_iter_next(cache, at)) {
        format_unquote_numbers(json_object_iter_value(at));
        json_array_append(entries, json_object_iter_value(at));
    }
    json_array_extend(names, json_object_get(root, "tune_params_keys"));
    if (!json_array_size(names))
        format_add_keys(json_object_get(root, "tune_params"), names);
    const char *objective = format_objective_key(json_object_get(root, "objective"));
    for (size_t i = 0; objective && i < json_array_size(entries); i++)
        if (json_object_get(json_array_get(entries, i), objective))
            return format_set_objective(recording, objective,
                                        json_object_get(root, "objective_higher_is_better"), err);
    return true;
}

/* A failure's name is under __error__, or stands in the place of the time or the objective. */
static bool cache_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                        struct recorded_config *recorded, gt_error *err) {
    const char *objective = format_objective_key(json_object_get(root, "objective"));
    const char *error = json_string_value(json_object_get(entry, "__error__"));
    const json_t *time = json_object_get(entry, "time");
    double ms = 0;
    format_real(time, &ms);
    if (error)
        format_set_failure(recorded->cells, error);
    else if (ms >= FAILED_MS || (json_is_string(time) && ms <= 0))
        format_set_failure(recorded->cells, json_is_string(time) ? json_string_value(time) : "");
    else if (recording->objective)
        format_set_score(recorded->cells, json_object_get(entry, objective), 1000 * ms);
    else if (!time)
        return gt_fail(err, "it has no '%s'", objective ? objective : "time");
    else if (!json_is_null(time))
        return format_set_time(recorded->cells, 1000 * ms, err);
    return true;
}

const struct format format_cache = {"cache", NULL, cache_header, cache_entry};
