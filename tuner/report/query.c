#include "report/query.h"

#include <inttypes.h>

static void add_match(const struct lookup *lookup, const struct answer *answer, struct text *out) {
    const struct label tuned = size_label(answer->size_info->tuning.size);
    text_addf(out, "match     %s: ", match_names[answer->match]);
    if (answer->match == MATCH_BORROWED)
        text_addf(out, "this GPU has no results of its own, so these are from %s; ",
                  lookup->series.device.name);
    if (answer->size_match == MATCH_EXACT)
        text_add(out, "tuned at this size");
    else if (answer->size_match == MATCH_FAR)
        text_addf(out, "far outside the tuned sizes, of which the nearest is %s", tuned.text);
    else if (answer->loss >= 0 && answer->match != MATCH_PINNED)
        text_addf(out, "between two tuned sizes, at which this config loses at most %.1f%%",
                  100 * answer->loss);
    else
        text_addf(out, "the nearest tuned size is %s", tuned.text);
    if (answer->match == MATCH_PINNED && answer->loss >= 0)
        text_addf(out,
                  answer->size_match == MATCH_EXACT
                      ? ", where it loses %.1f%%"
                      : "; it loses at most %.1f%% at the tuned sizes beside this one",
                  100 * answer->loss);
    text_add(out, "\n");
}

/* Why it is not verified, where the title does not say; else NULL. */
static const char *doubt_of(const struct answer *answer) {
    if (answer->decision.trust != TRUST_FULL)
        return trust_reason(answer->decision.trust);
    return answer->pick->size_info->tuning.telling == TELLING_NO
               ? "the reference could not tell a wrong variant from a right one"
               : NULL;
}

static void add_cost(const struct series *series, const struct trial *trial, struct text *out) {
    if (trial->basis == BASIS_ESTIMATE)
        text_add(out, "cost      not measured: this config was no finalist at that size\n");
    else if (trial->basis == BASIS_VALUE && objective_is_function(series->objective))
        text_addf(out, "cost      %s\n", label_cost(series, trial).text);
    if (trial->draw.energy_uj > 0)
        text_addf(out, "energy    %s at %s\n", label_energy(trial->draw.energy_uj).text,
                  label_power(trial->draw.watts).text);
}

void query_text(const struct lookup *lookup, struct size size, struct text *out) {
    const struct answer answer = lookup_answer(lookup, size);
    const struct step *step = answer.pick->trial.plan->steps;
    add_series_title(&lookup->series, out);
    text_addf(out, "\nsize      %s\nconfig    ", size_label(size).text);
    add_settings(answer.pick->variant->settings, answer.pick->variant->setting_count, out);
    if (step->tile[0])
        text_addf(out, "\nlaunch    %s block%s of %s threads", label_triple(answer.grid).text,
                  answer.grid[0] * answer.grid[1] * answer.grid[2] == 1 ? "" : "s",
                  label_triple(step->block).text);
    if (step->shared)
        text_addf(out, ", %" PRId64 " bytes of dynamic shared memory", step->shared);
    if (answer.pick->trial.plan->step_count > 1)
        text_addf(out, ", the first of %d launches", (int)answer.pick->trial.plan->step_count);
    text_addf(out, "\ntime      %s at size %s\n", label_time(answer.pick->trial.time_us).text,
              size_label(answer.pick->size_info->tuning.size).text);
    add_cost(&lookup->series, &answer.pick->trial, out);
    add_match(lookup, &answer, out);
    if (!answer.size_info->tuning.settled)
        text_add(
            out,
            "unsettled: its best configs have not been timed side by side; run the script again\n");
    const char *doubt = doubt_of(&answer);
    if (doubt && lookup->series.has_code)
        text_addf(out, "unverified at this size, %s: %s\n",
                  trust_runs(answer.decision.trust) ? "though libgridtune launches it"
                                                    : "so libgridtune will not launch it",
                  doubt);
}

json_t *query_json(const struct lookup *lookup, struct size size) {
    const struct answer answer = lookup_answer(lookup, size);
    const struct step *step = answer.pick->trial.plan->steps;
    const struct series *series = &lookup->series;
    json_t *json = json_pack(
        "{so so ss ss ss so sb sb ss so so so sI so so so so sb}", "kernel",
        json_of_text(series->name), "size", json_of_size(size), "mode", mode_name(series->mode),
        "match", match_names[answer.match], "size_match", match_names[answer.size_match],
        "source_device", json_of_text(series->device.name), "verified", answer.verified, "replayed",
        series->device.origin != ORIGIN_MEASURED, "origin", origin_names[series->device.origin],
        "config", json_of_config(answer.pick->variant->config), "grid",
        step->tile[0] ? json_of_triple(answer.grid) : json_null(), "block",
        step->block[0] ? json_of_triple(step->block) : json_null(), "shared",
        (json_int_t)step->shared, "tuned_size", json_of_size(answer.size_info->tuning.size),
        "time_us", json_of_number(answer.pick->trial.time_us), "timed_size",
        json_of_size(answer.pick->size_info->tuning.size), "loss", json_of_loss(answer.loss),
        "settled", answer.size_info->tuning.settled);
    json_object_update_new(
        json, json_pack("{sb sb so sI}", "superseded", series->superseded, "launchable",
                        series_is_launchable(series) && trust_runs(answer.decision.trust), "doubt",
                        json_of_text(series_has_script(series) ? doubt_of(&answer) : NULL), "steps",
                        (json_int_t)answer.pick->trial.plan->step_count));
    json_object_set_new(json, "objective", json_of_text(objective_shown(series->objective)));
    json_add_cost(json, series, &answer.pick->trial);
    json_add_types(json, series);
    return json;
}
