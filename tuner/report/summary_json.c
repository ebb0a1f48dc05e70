/* A summary as JSON; docs/commands.md lists the fields. */
#include "report/summary.h"

static json_t *rejections_json(const struct summary_row *row) {
    enum { MAX_LISTED = 100 };
    json_t *list = json_array();
    for (size_t i = 0; i < row->trial_count && json_array_size(list) < MAX_LISTED; i++) {
        const struct trial *trial = &row->trials[i].trial;
        if (trial->outcome != TRIAL_OK)
            json_array_append_new(list, json_pack("{so ss so}", "config",
                                                  json_of_config(row->trials[i].config), "outcome",
                                                  outcome_names[trial->outcome], "reason",
                                                  json_of_text(trial->detail)));
    }
    return list;
}

static json_t *tied_json(const struct summary_row *row) {
    json_t *list = json_array();
    for (const struct stored_trial *stored = row->trials; stored < row->trials + row->trial_count;
         stored++)
        if (stored != row->winner && stored->trial.standing == STANDING_TIED)
            json_array_append_new(list, json_of_config(stored->config));
    return list;
}

static json_t *toolchains_json(const struct summary_row *row) {
    json_t *list = json_array();
    for (const struct stored_toolchain *t = row->toolchains;
         t < row->toolchains + row->toolchain_count; t++)
        json_array_append_new(
            list, json_pack("{so so so}", "nvrtc", json_of_text(*t->nvrtc ? t->nvrtc : NULL),
                            "driver", json_of_text(t->driver), "driver_release",
                            json_of_text(*t->driver_release ? t->driver_release : NULL)));
    return list;
}

static json_t *row_json(const struct summary *summary, const struct summary_row *row) {
    const struct stored_trial *winner = row->winner;
    json_t *rejected = json_object();
    for (int outcome = TRIAL_OK + 1; outcome < OUTCOME_COUNT; outcome++)
        json_object_set_new(rejected, outcome_names[outcome],
                            json_integer((json_int_t)row->outcomes[outcome]));
    json_t *json = json_pack("{so so so so so so so sI sI so so}", "size", json_of_size(row->size),
                             "config", json_of_config(winner ? winner->config : NULL), "time_us",
                             json_of_number(winner ? winner->trial.time_us : 0), "spread",
                             json_of_loss(winner ? winner->trial.spread : -1), "gbps",
                             json_of_number(winner ? summary_gbps(row) : 0), "peak_share",
                             json_of_number(winner ? summary_peak_share(summary, row) : 0), "gain",
                             json_of_number(winner ? summary_gain(row) : 0), "ties",
                             (json_int_t)row->ties, "tried", (json_int_t)row->trial_count,
                             "rejected", rejected, "rejections", rejections_json(row));
    json_object_set_new(json, "strides",
                        row->layout ? json_loads(row->layout, 0, NULL) : json_null());
    json_add_cost(json, &summary->series, winner ? &winner->trial : NULL);
    json_object_set_new(json, "tied", tied_json(row));
    json_object_set_new(json, "settled", json_boolean(row->tuning.settled));
    json_object_set_new(json, "flagged",
                        json_pack("{sI sI}", "busy", (json_int_t)row->busy, "throttled",
                                  (json_int_t)row->throttled));
    json_object_update_new(
        json, json_pack("{sb so sb sb so}", "verified", row->verified, "space",
                        row->tuning.allowed ? json_integer(row->tuning.allowed) : json_null(),
                        "incomplete", summary_is_incomplete(row), "slower_than_reference",
                        summary_lost_to_reference(row), "toolchains", toolchains_json(row)));
    if (summary->of_run)
        json_object_set_new(json, "evaluated", json_integer((json_int_t)row->evaluated));
    return json;
}

json_t *summary_json(const struct summary *summary) {
    json_t *json = json_object(), *results = json_array(), *skipped = json_array();
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->row_count;
         row++)
        if (row->skipped)
            json_array_append_new(skipped, json_pack("{so so}", "size", json_of_size(row->size),
                                                     "reason", json_of_text(row->skipped)));
        else
            json_array_append_new(results, row_json(summary, row));
    json_add_series(json, &summary->series);
    json_object_set_new(json, "results", results);
    json_object_set_new(json, "skipped", skipped);
    return json;
}
