/* An explanation as JSON: a query's fields, and the reasons. docs/reports.md lists them. */
#include "report/explain.h"
#include "report/query.h"

static json_t *known(int64_t number) {
    return number > 0 ? json_integer(number) : json_null();
}

static json_t *walk_json(struct explanation *why) {
    const struct walk *walk = &why->walk;
    if (!why->has_walk)
        return json_null();
    return json_pack("{sI sI sI sI sI ss}", "threads", (json_int_t)walk->blocks * walk->block,
                     "idle_threads", (json_int_t)walk->idle_threads, "steps",
                     (json_int_t)walk->steps, "vectors", (json_int_t)walk->count, "singles",
                     (json_int_t)walk->singles, "formula",
                     (char *)arena_own(&why->survey.arena, walk_formula(walk)));
}

static json_t *occupancy_json(const struct explanation *why) {
    const struct trial *trial = &why->answer.pick->trial;
    return json_pack("{so so so so}", "registers", known(trial->registers), "blocks_per_sm",
                     known(trial->blocks_per_sm), "share", json_of_number(why->occupancy),
                     "resident_threads", known(why->resident));
}

static json_t *winner_json(const struct explanation *why) {
    const struct site *site = why->site;
    return json_pack("{so so so so so sI sI}", "config",
                     json_of_config(why->survey.variants[site->winner->variant].config), "time_us",
                     json_of_number(site->winner->time_us), "gbps",
                     json_of_number(site_gbps(site, site->winner)), "peak_share",
                     json_of_number(site_peak_share(site, site->winner)), "gain",
                     json_of_number(site->tuning->naive_us / site->winner->time_us), "ties",
                     (json_int_t)why->ties, "tried", (json_int_t)site->reading_count);
}

static json_t *value_json(const struct value *value) {
    switch (value->kind) {
    case VALUE_INTEGER: return json_integer(value->integer);
    case VALUE_REAL: return json_real(value->real);
    case VALUE_BOOLEAN: return json_boolean(value->integer);
    default: return json_of_text(value->text);
    }
}

static json_t *effect_json(const struct effect *effect) {
    json_t *values = json_array();
    for (size_t i = 0; i < effect->level_count; i++) {
        const struct level *level = &effect->levels[i];
        json_array_append_new(values,
                              json_pack("{so? sI so so}", "value", value_json(&level->value),
                                        "tried", (json_int_t)level->tried, "best",
                                        cost_json(level->best, json_object()), "alone",
                                        cost_json(level->alone, json_object())));
    }
    return json_pack("{so ss so so}", "name", json_of_text(effect->name), "verdict",
                     verdict_names[effect->verdict], "answer", json_of_text(effect->answer),
                     "values", values);
}

static json_t *rejections_json(const struct explanation *why) {
    json_t *list = json_array();
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        const struct rejection *rejection = &why->rejections[outcome];
        if (rejection->count)
            json_array_append_new(list,
                                  json_pack("{ss sI so so}", "outcome", outcome_names[outcome],
                                            "count", (json_int_t)rejection->count, "config",
                                            json_of_config(rejection->example->config), "reason",
                                            json_of_text(rejection->example->trial.detail)));
    }
    return list;
}

json_t *explanation_json(struct explanation *why) {
    json_t *json = query_json(why->chart, why->size), *effects = json_array();
    for (size_t i = 0; i < why->effect_count; i++)
        json_array_append_new(effects, effect_json(&why->effects[i]));
    json_object_update_new(json,
                           json_pack("{ss so so so ss ss so so}", "kind", why->chart->series.kind,
                                     "indexing", walk_json(why), "occupancy", occupancy_json(why),
                                     "winner", winner_json(why), "bound", why->bound.name,
                                     "bound_reason", why->bound.reason, "parameters", effects,
                                     "rejections", rejections_json(why)));
    json_object_set_new(json, "story", json_of_text(why->story));
    return json;
}
