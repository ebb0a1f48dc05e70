/* A comparison as JSON. docs/reports.md lists the fields. */
#include "report/compare/compare.h"

/* A name alone does not tell a device's measured results from its replayed ones. */
static json_t *device_json(const struct series *series) {
    return json_pack("{so ss}", "device", json_of_text(series->device.name), "origin",
                     origin_names[series->device.origin]);
}

static json_t *series_json(const struct series *series, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *json = device_json(&series[i]);
        json_object_update_new(json, json_pack("{sb sb so so}", "replayed",
                                               series[i].device.origin != ORIGIN_MEASURED,
                                               "verified", series[i].verified, "definition",
                                               json_of_text(series[i].definition), "peak_gbps",
                                               json_of_number(series[i].device.peak_gbps)));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *variant_json(const struct results *results, size_t variant) {
    return json_of_config(results->variants[variant].config);
}

static json_t *costs_json(const struct results *results, size_t size, size_t variant) {
    json_t *list = json_array();
    for (size_t d = 0; d < results->device_count; d++) {
        const struct size_results *at_size = results_at(results, size, d);
        json_array_append_new(list,
                              cost_json(cost_at(at_size, variant), device_json(at_size->series)));
    }
    return list;
}

static json_t *winner_json(const struct results *results, size_t size, size_t device) {
    const struct size_results *at_size = results_at(results, size, device);
    const struct measurement *winner = at_size->winner;
    const struct cost rank = cost_of_device(results, size, device);
    json_t *json = device_json(at_size->series);
    json_object_update_new(
        json, json_pack("{so so so so so so sb sI so}", "config",
                        variant_json(results, winner->variant), "time_us",
                        json_of_number(winner->time_us), "spread", json_of_loss(winner->spread),
                        "gbps", json_of_number(measurement_gbps(at_size, winner)), "peak_share",
                        json_of_number(measurement_peak_share(at_size, winner)), "behind",
                        json_of_loss(rank.loss), "fastest", rank.close, "tried",
                        (json_int_t)at_size->measurement_count, "on",
                        costs_json(results, size, winner->variant)));
    return json;
}

static json_t *portable_json(const struct results *results, struct portable portable) {
    if (!portable.candidates)
        return json_null();
    return json_pack("{so so sb sI}", "config", variant_json(results, portable.variant),
                     "worst_loss", json_of_loss(portable.worst_loss), "tie", portable.tie,
                     "candidates", (json_int_t)portable.candidates);
}

static json_t *size_json(const struct results *results, size_t size) {
    const struct portable portable = portable_at(results, size);
    json_t *winners = json_array(), *common = portable_json(results, portable);
    for (size_t d = 0; d < results->device_count; d++)
        if (results_at(results, size, d)->winner)
            json_array_append_new(winners, winner_json(results, size, d));
    if (portable.candidates)
        json_object_set_new(common, "on", costs_json(results, size, portable.variant));
    return json_pack("{so so so}", "size", json_of_size(results->sizes[size]), "winners", winners,
                     "portable", common);
}

static json_t *gap_json(const struct size_results *at_size, struct size size, enum cost_status why,
                        const struct series *winner_of) {
    json_t *json = device_json(at_size->series);
    json_object_update_new(
        json, json_pack("{so ss so}", "size", json_of_size(size), "status", cost_names[why],
                        "winner_of", json_of_text(winner_of ? winner_of->device.name : NULL)));
    return json;
}

static void add_gaps(const struct results *results, size_t size, size_t device, json_t *list) {
    const struct size_results *at_size = results_at(results, size, device);
    const struct size at = results->sizes[size];
    if (!at_size->winner)
        json_array_append_new(list, gap_json(at_size, at, cost_at(at_size, 0).status, NULL));
    for (size_t d = 0; d < results->device_count; d++) {
        const struct size_results *home = results_at(results, size, d);
        if (home->winner && cost_at(at_size, home->winner->variant).status == COST_NOT_TRIED)
            json_array_append_new(list, gap_json(at_size, at, COST_NOT_TRIED, home->series));
    }
}

json_t *compare_json(struct results *results) {
    const struct series *first = results->series;
    json_t *by_size = json_array(), *missing = json_array();
    for (size_t s = 0; s < results->size_count; s++) {
        json_array_append_new(by_size, size_json(results, s));
        for (size_t d = 0; d < results->device_count; d++)
            add_gaps(results, s, d, missing);
    }
    return json_pack("{so so so ss so so so so so}", "kernel", json_of_text(first->name),
                     "objective", json_of_text(objective_shown(first->objective)), "definition",
                     json_of_text(first->definition), "mode", mode_name(first->mode), "devices",
                     series_json(first, results->device_count), "results", by_size, "portable",
                     portable_json(results, portable_overall(results)), "missing", missing,
                     "other_definitions", series_json(results->others, results->other_count));
}
