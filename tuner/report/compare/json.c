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

static json_t *variant_json(const struct survey *survey, size_t variant) {
    return json_of_config(survey->variants[variant].config);
}

static json_t *costs_json(const struct survey *survey, size_t size, size_t variant) {
    json_t *list = json_array();
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *site = survey_site(survey, size, d);
        json_array_append_new(list, cost_json(cost_at(site, variant), device_json(site->series)));
    }
    return list;
}

static json_t *winner_json(const struct survey *survey, size_t size, size_t device) {
    const struct site *site = survey_site(survey, size, device);
    const struct reading *winner = site->winner;
    const struct cost rank = cost_of_device(survey, size, device);
    json_t *json = device_json(site->series);
    json_object_update_new(json, json_pack("{so so so so so so sb sI so}", "config",
                                           variant_json(survey, winner->variant), "time_us",
                                           json_of_number(winner->time_us), "spread",
                                           json_of_loss(winner->spread), "gbps",
                                           json_of_number(site_gbps(site, winner)), "peak_share",
                                           json_of_number(site_peak_share(site, winner)), "behind",
                                           json_of_loss(rank.loss), "fastest", rank.close, "tried",
                                           (json_int_t)site->reading_count, "on",
                                           costs_json(survey, size, winner->variant)));
    return json;
}

static json_t *portable_json(const struct survey *survey, struct portable portable) {
    if (!portable.candidates)
        return json_null();
    return json_pack("{so so sb sI}", "config", variant_json(survey, portable.variant),
                     "worst_loss", json_of_loss(portable.worst_loss), "tie", portable.tie,
                     "candidates", (json_int_t)portable.candidates);
}

static json_t *size_json(const struct survey *survey, size_t size) {
    const struct portable portable = portable_at(survey, size);
    json_t *winners = json_array(), *common = portable_json(survey, portable);
    for (size_t d = 0; d < survey->device_count; d++)
        if (survey_site(survey, size, d)->winner)
            json_array_append_new(winners, winner_json(survey, size, d));
    if (portable.candidates)
        json_object_set_new(common, "on", costs_json(survey, size, portable.variant));
    return json_pack("{so so so}", "size", json_of_size(survey->sizes[size]), "winners", winners,
                     "portable", common);
}

static json_t *gap_json(const struct site *site, struct size size, enum cost_status why,
                        const struct series *winner_of) {
    json_t *json = device_json(site->series);
    json_object_update_new(
        json, json_pack("{so ss so}", "size", json_of_size(size), "status", cost_names[why],
                        "winner_of", json_of_text(winner_of ? winner_of->device.name : NULL)));
    return json;
}

static void add_gaps(const struct survey *survey, size_t size, size_t device, json_t *list) {
    const struct site *site = survey_site(survey, size, device);
    const struct size at = survey->sizes[size];
    if (!site->winner)
        json_array_append_new(list, gap_json(site, at, cost_at(site, 0).status, NULL));
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *home = survey_site(survey, size, d);
        if (home->winner && cost_at(site, home->winner->variant).status == COST_NOT_TRIED)
            json_array_append_new(list, gap_json(site, at, COST_NOT_TRIED, home->series));
    }
}

json_t *compare_json(struct survey *survey) {
    const struct series *first = survey->series;
    json_t *results = json_array(), *missing = json_array();
    for (size_t s = 0; s < survey->size_count; s++) {
        json_array_append_new(results, size_json(survey, s));
        for (size_t d = 0; d < survey->device_count; d++)
            add_gaps(survey, s, d, missing);
    }
    return json_pack("{so so so ss so so so so so}", "kernel", json_of_text(first->name),
                     "objective", json_of_text(objective_shown(first->objective)), "definition",
                     json_of_text(first->definition), "mode", mode_name(first->mode), "devices",
                     series_json(first, survey->device_count), "results", results, "portable",
                     portable_json(survey, portable_overall(survey)), "missing", missing,
                     "other_definitions", series_json(survey->others, survey->other_count));
}
