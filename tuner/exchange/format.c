#include "exchange/format.h"

#include <math.h>
#include <string.h>

const char *format_text(struct recording *recording, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text ? arena_string(&recording->arena, text) : NULL;
}

double format_number(const json_t *object, const char *key, double most) {
    const double number = json_number_value(json_object_get(object, key));
    return number > 0 && number <= most ? number : 0;
}

bool format_size(const json_t *json, struct size *size) {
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

void format_set_sizes(struct recording *recording, size_t count) {
    recording->size_count = count;
    recording->sizes = arena_alloc(&recording->arena, count, sizeof *recording->sizes);
    recording->naive_us = arena_alloc(&recording->arena, count, sizeof *recording->naive_us);
}

void format_add_keys(json_t *object, json_t *names) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
}

bool format_set_time(struct recorded_cell *cell, double time_us, gt_error *err) {
    *cell = (struct recorded_cell){.present = true, .time_us = time_us};
    return (time_us > 0 && time_us < 1e15) || gt_fail(err, "its time is no positive number");
}

void format_device(struct recording *recording, const json_t *json) {
    recording->device = (struct device){
        .name = format_text(recording, json, "name"),
        .arch = (int)format_number(json, "arch", 1e4),
        .sm_count = (int)format_number(json, "sm_count", 1e6),
        .memory_bytes = (int64_t)format_number(json, "memory_bytes", 1e15),
        .l2_bytes = (int64_t)format_number(json, "l2_bytes", 1e15),
        .peak_gbps = format_number(json, "peak_gbps", 1e9),
        .threads_per_sm = (int)format_number(json, "threads_per_sm", 1e6),
        .shared_per_block = (int)format_number(json, "shared_per_block", 1e9),
    };
}

/* Both tools name a failure with a word. A config that breaks the constraints was never tried. */
void format_set_failure(struct recorded_cell *cell, const char *word) {
    const bool tried = !strcasestr(word, "invalid") && !strcasestr(word, "constraint");
    *cell = (struct recorded_cell){.present = tried,
                                   .outcome = strcasestr(word, "compil")    ? TRIAL_NO_COMPILE
                                              : strcasestr(word, "correct") ? TRIAL_WRONG
                                              : strcasestr(word, "timeout") ? TRIAL_TIMEOUT
                                                                            : TRIAL_NO_LAUNCH};
}
