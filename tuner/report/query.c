#include "report/query.h"

#include <inttypes.h>

static void add_match(const struct chart *chart, const struct answer *answer, struct text *out) {
    const struct label tuned = size_label(answer->station->tuning.size);
    text_addf(out, "match     %s: ", match_names[answer->match]);
    if (answer->match == MATCH_BORROWED)
        text_addf(out, "this GPU has no results of its own, so these are from %s; ",
                  chart->series.device.name);
    if (answer->size_match == MATCH_EXACT)
        text_add(out, "tuned at this size");
    else if (answer->size_match == MATCH_FAR)
        text_addf(out, "far outside the tuned sizes, of which the nearest is %s", tuned.text);
    else if (answer->loss >= 0 && answer->match != MATCH_PINNED)
        text_addf(out, "between two tuned sizes, at which this config loses at most %.1f%%",
                  100 * answer->loss);
    else
        text_addf(out, "the nearest tuned size is %s", tuned.text);
    if (answer->match == MATCH_PINNED)
        text_addf(out, ", where it loses %.1f%%", 100 * answer->loss);
    text_add(out, "\n");
}

/* The time is of the station at which the pick's trial was run. */
static const struct station *timed_station(const struct answer *answer) {
    const struct station *station = answer->station;
    return answer->pick == &station->onward || answer->pick == &station->winner ||
                   answer->match == MATCH_PINNED
               ? station
               : station - 1;
}

void query_text(const struct chart *chart, struct size size, struct text *out) {
    const struct answer answer = chart_answer(chart, size);
    const struct plan *plan = &answer.pick->trial.plan;
    int64_t grid[3];
    chart_grid(chart, plan, size, grid);
    add_series_title(&chart->series, out);
    text_addf(out, "\nsize      %s\nconfig    ", size_label(size).text);
    add_settings(answer.pick->settings, answer.pick->setting_count, out);
    if (plan->tile[0])
        text_addf(out, "\nlaunch    %s blocks of %s threads", label_triple(grid).text,
                  label_triple(plan->block).text);
    if (plan->shared)
        text_addf(out, ", %" PRId64 " bytes of dynamic shared memory", plan->shared);
    text_addf(out, "\ntime      %s at size %s\n", label_time(answer.pick->trial.time_us).text,
              size_label(timed_station(&answer)->tuning.size).text);
    add_match(chart, &answer, out);
    if (!answer.station->tuning.settled)
        text_add(out,
                 "unsettled: the final at that size is still to be raced; run the script again\n");
    if (!answer.covered && answer.pick->failed_elsewhere)
        text_add(out, "unverified: this config is wrong at another size, so libgridtune launches "
                      "it only where it passed\n");
    else if (!answer.covered && chart->series.has_code)
        text_add(out, "unverified at this size, so libgridtune will not launch it; tune this size, "
                      "or declare any_size\n");
}

json_t *query_json(const struct chart *chart, struct size size) {
    const struct answer answer = chart_answer(chart, size);
    const struct plan *plan = &answer.pick->trial.plan;
    const struct series *series = &chart->series;
    int64_t grid[3];
    chart_grid(chart, plan, size, grid);
    return json_pack(
        "{so so ss ss ss so sb sb ss so so so sI so so so so sb}", "kernel",
        json_of_text(series->name), "size", json_of_size(size), "mode", mode_name(series->mode),
        "match", match_names[answer.match], "size_match", match_names[answer.size_match],
        "source_device", json_of_text(series->device.name), "verified", answer.verified, "replayed",
        series->device.origin != ORIGIN_MEASURED, "origin", origin_names[series->device.origin],
        "config", json_of_config(answer.pick->config), "grid",
        plan->tile[0] ? json_of_triple(grid) : json_null(), "block",
        plan->block[0] ? json_of_triple(plan->block) : json_null(), "shared",
        (json_int_t)plan->shared, "tuned_size", json_of_size(answer.station->tuning.size),
        "time_us", json_of_number(answer.pick->trial.time_us), "timed_size",
        json_of_size(timed_station(&answer)->tuning.size), "loss", json_of_loss(answer.loss),
        "settled", answer.station->tuning.settled);
}
