/* Kernel Tuner's cache files. */
#include <stdlib.h>

#include "exchange/format.h"

/* A time this long is a penalty that stands for a failure. */
static const double FAILED_MS = 1e19;

static bool cache_header(struct recording *recording, json_t *root, json_t *entries, json_t *names,
                         gt_error *err) {
    (void)err;
    recording->kernel = format_text(recording, root, "kernel_name");
    recording->device.name = format_text(recording, root, "device_name");
    format_set_sizes(recording, 1);
    format_size(json_object_get(root, "problem_size"), recording->sizes);
    json_t *cache = json_object_get(root, "cache");
    for (void *at = json_object_iter(cache); at; at = json_object_iter_next(cache, at))
        json_array_append(entries, json_object_iter_value(at));
    json_array_extend(names, json_object_get(root, "tune_params_keys"));
    if (!json_array_size(names))
        format_add_keys(json_object_get(root, "tune_params"), names);
    return true;
}

/* A failure's name stands in the place of the objective, which need not be the time. */
static const json_t *find_result(const json_t *root, const json_t *entry) {
    const char *objective = json_string_value(json_object_get(root, "objective"));
    const json_t *error = json_object_get(entry, "__error__");
    const json_t *score = objective ? json_object_get(entry, objective) : NULL;
    return json_is_string(error)   ? error
           : json_is_string(score) ? score
                                   : json_object_get(entry, "time");
}

static bool cache_entry(const struct recording *recording, const json_t *root, const json_t *entry,
                        struct recorded_config *recorded, gt_error *err) {
    (void)recording;
    const json_t *result = find_result(root, entry);
    const char *word = json_string_value(result);
    char *end = NULL;
    const double ms = word ? strtod(word, &end) : json_number_value(result);
    if ((word && (*end || !(ms > 0))) || ms >= FAILED_MS) {
        format_set_failure(recorded->cells, word ? word : "");
        return true;
    }
    return json_is_null(result) || format_set_time(recorded->cells, 1000 * ms, err);
}

const struct format format_cache = {"cache", NULL, cache_header, cache_entry};
