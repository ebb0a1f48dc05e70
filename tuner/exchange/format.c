#include "exchange/format.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_time(double time_us) {
    return time_us > 0 && time_us < 1e15;
}

const char *format_name(struct recording *recording, const json_t *json) {
    struct text name = {0};
    if (json_string_length(json))
        text_add_visible(&name, json_string_value(json), "\t");
    return name.data ? arena_own(&recording->arena, name.data) : NULL;
}

const char *format_text(struct recording *recording, const json_t *object, const char *key) {
    return format_name(recording, json_object_get(object, key));
}

static double real_or_nan(const json_t *json) {
    const char *text = json_string_value(json);
    if (!text)
        return json_is_number(json) ? json_number_value(json) : NAN;
    char *end = NULL;
    const double number = strtod(text, &end);
    return *text && !*end ? number : NAN;
}

bool format_real(const json_t *json, double *number) {
    const size_t count = json_array_size(json);
    double sum = count ? 0 : real_or_nan(json);
    for (size_t i = 0; i < count; i++)
        sum += real_or_nan(json_array_get(json, i));
    *number = isfinite(sum) ? sum / (double)MAX(count, 1) : 0;
    return isfinite(sum);
}

double format_number(const json_t *object, const char *key, double most) {
    const double number = real_or_nan(json_object_get(object, key));
    return number > 0 && number <= most ? number : 0;
}

bool format_size(const json_t *json, struct size *size) {
    const size_t rank = json_is_array(json) ? json_array_size(json) : 1;
    *size = size_1d(1);
    for (size_t d = 0; d < MIN(rank, LENGTH(size->dim)); d++) {
        const double length = real_or_nan(json_is_array(json) ? json_array_get(json, d) : json);
        size->dim[d] =
            length >= 1 && length < 0x1p49 && length == floor(length) ? (int64_t)length : 0;
    }
    if (rank < 1 || rank > LENGTH(size->dim) || !size_valid(*size) || size_elements(*size) == 0)
        *size = size_1d(0);
    return size->dim[0] > 0;
}

const char *format_objective_key(const json_t *json) {
    const char *key = json_string_value(json_is_array(json) ? json_array_get(json, 0) : json);
    const bool means_time = !key || !*key || text_equal(key, "time") ||
                            text_equal(key, "TotalDuration"); /* KTT's word */
    return means_time ? NULL : key;
}

/* Neither Kernel Tuner nor T4 records which way is better. Rates and merits are maximised. */
static bool names_a_merit(const char *name) {
    static const char *const endings[] = {"/s",    "/sec", "/ms",   "/us", "/W",  "/J",
                                          "/watt", "flop", "flops", "bps", "fps", "_per_s"};
    static const char *const words[] = {
        "score",     "fitness",  "reward",  "throughput", "bandwidth", "speedup",  "efficiency",
        "occupancy", "accuracy", "perform", "per_sec",    "per_watt",  "per_joule"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    for (size_t i = 0; i < LENGTH(endings); i++)
        for (const char *at = name; (at = strcasestr(at, endings[i])); at++)
            if (!isalpha((unsigned char)at[strlen(endings[i])]) &&
                (*at == '/' || !memchr(name, '/', (size_t)(at - name)))) /* not J/flop */
                return true;
    return false;
}

static bool names_a_cost(const char *name) {
    static const char *const words[] = {"time",  "duration", "latency", "cycles", "energy",
                                        "power", "cost",     "loss",    "error",  "memory",
                                        "bytes", "regist",   "J/",      "s/",     "edp"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

bool format_set_objective(struct recording *recording, const char *key, const json_t *maximised,
                          gt_error *err) {
    struct text name = {0};
    text_add_visible(&name, key, "");
    recording->objective = arena_own(&recording->arena, name.data);
    recording->maximised =
        json_is_boolean(maximised) ? json_is_true(maximised) : names_a_merit(key);
    return json_is_boolean(maximised) || recording->maximised || names_a_cost(key) ||
           gt_fail(err,
                   "it does not say whether a higher '%s' is better; add "
                   "\"objective_higher_is_better\": true or false to a cache's top level, or to "
                   "T4's metadata",
                   recording->objective);
}

void format_set_score(struct recorded_cell *cell, const json_t *score, double time_us) {
    double value = 0;
    if (!score || json_is_null(score))
        return;
    /* Kernel Tuner's penalties for a failure are 1e20 and the largest double. */
    if (!format_real(score, &value) || fabs(value) == 1e20 || fabs(value) > 1e300)
        format_set_failure(cell, json_is_string(score) ? json_string_value(score) : "");
    else
        *cell = (struct recorded_cell){
            .present = true, .time_us = is_time(time_us) ? time_us : 0, .cost = value};
}

void format_set_sizes(struct recording *recording, size_t count) {
    recording->size_count = count;
    recording->sizes = arena_alloc(&recording->arena, count, sizeof *recording->sizes);
    recording->naive_us = arena_alloc(&recording->arena, count, sizeof *recording->naive_us);
}

void format_unquote_numbers(json_t *config) {
    for (void *at = json_object_iter(config); at; at = json_object_iter_next(config, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        json_t *parsed = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        if (json_is_number(parsed))
            json_object_iter_set(config, at, parsed);
        json_decref(parsed);
    }
}

void format_add_keys(json_t *object, json_t *names) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
}

bool format_set_time(struct recorded_cell *cell, double time_us, gt_error *err) {
    *cell = (struct recorded_cell){.present = true, .time_us = time_us};
    return is_time(time_us) || gt_fail(err, "its time is no positive number");
}

void format_device(struct recording *recording, const json_t *json) {
    recording->device = (struct device){
        .name = format_name(recording, json_is_object(json) ? json_object_get(json, "name") : json),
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
