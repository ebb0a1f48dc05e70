/* An explanation as JSON: a query's fields, and the reasons. docs/reports.md lists them. */
#include "report/explain/explain.h"
#include "report/query.h"

static json_t *known(int64_t number) {
    return number > 0 ? json_integer(number) : json_null();
}

static json_t *walk_json(struct explanation *why, const struct launch_stats *launch) {
    const struct walk *walk = &launch->walk;
    if (!launch->has_walk)
        return json_null();
    return json_pack("{sI sI sI sI sI ss}", "threads", (json_int_t)walk->blocks * walk->block,
                     "idle_threads", (json_int_t)walk->idle_threads, "steps",
                     (json_int_t)walk->steps, "vectors", (json_int_t)walk->count, "singles",
                     (json_int_t)walk->singles, "formula",
                     (char *)arena_own(&why->results.arena, walk_formula(walk)));
}

static json_t *occupancy_json(const struct launch_stats *launch) {
    const struct trial *trial = launch->trial;
    return json_pack("{so so so so}", "registers", known(trial->registers), "blocks_per_sm",
                     known(trial->blocks_per_sm), "share",
                     json_of_number(launch->figures[FIGURE_OCCUPANCY]), "resident_threads",
                     known(launch->resident));
}

static void add_launch(struct explanation *why, const struct launch_stats *launch, json_t *object) {
    const char *story = arena_own(&why->results.arena, launch_story(why->lookup, launch));
    json_object_update_new(object,
                           json_pack("{so so so}", "indexing", walk_json(why, launch), "occupancy",
                                     occupancy_json(launch), "story", json_of_text(story)));
}

static json_t *figures_json(const struct explanation *why, const struct measurement *measurement) {
    if (!measurement)
        return json_null();
    const struct launch_stats stats = evidence_launch_stats(&why->evidence, measurement);
    json_t *figures = json_object();
    for (int f = 0; f < FIGURE_COUNT; f++)
        json_object_set_new(figures, figure_names[f].key, json_of_number(stats.figures[f]));
    return figures;
}

static json_t *add_reason(struct reason reason, json_t *object) {
    json_object_update_new(
        object, json_pack("{ss? so}", "cause", reason.cause, "reason", json_of_text(reason.text)));
    return object;
}

static json_t *rival_json(struct explanation *why) {
    const struct rival *rival = &why->rival;
    if (!rival->measurement)
        return json_null();
    const bool passed = rival->trial->outcome == TRIAL_OK;
    json_t *json = cost_json(cost_against(rival->measurement, why->at_size->winner), json_object());
    json_object_update_new(
        json, json_pack("{so ss so so so}", "config",
                        json_of_config(why->results.variants[rival->measurement->variant].config),
                        "outcome", outcome_names[rival->trial->outcome], "detail",
                        json_of_text(rival->trial->detail), "grid",
                        rival->launch.has_grid ? json_of_triple(rival->launch.grid) : json_null(),
                        "figures", figures_json(why, passed ? rival->measurement : NULL)));
    if (passed)
        add_launch(why, &rival->launch, json);
    return add_reason(rival->reason, json);
}

static json_t *winner_json(const struct explanation *why) {
    const struct size_results *at_size = why->at_size;
    return json_pack("{so so so so so sI sI so}", "config",
                     json_of_config(why->results.variants[at_size->winner->variant].config),
                     "time_us", json_of_number(at_size->winner->time_us), "gbps",
                     json_of_number(measurement_gbps(at_size, at_size->winner)), "peak_share",
                     json_of_number(measurement_peak_share(at_size, at_size->winner)), "gain",
                     json_of_number(at_size->tuning->naive_us / at_size->winner->time_us), "ties",
                     (json_int_t)why->ties, "tried", (json_int_t)at_size->measurement_count,
                     "figures", figures_json(why, at_size->winner));
}

static json_t *value_json(const struct value *value) {
    switch (value->kind) {
    case VALUE_INTEGER: return json_integer(value->integer);
    case VALUE_REAL: return json_real(value->real);
    case VALUE_BOOLEAN: return json_boolean(value->integer);
    default: return json_of_text(value->text);
    }
}

static json_t *effect_json(struct explanation *why, const struct effect *effect) {
    json_t *values = json_array();
    for (size_t i = 0; i < effect->level_count; i++) {
        const struct level *level = &effect->levels[i];
        json_array_append_new(values,
                              json_pack("{so? sI so so so}", "value", value_json(&level->value),
                                        "tried", (json_int_t)level->tried, "best",
                                        cost_json(level->best, json_object()), "alone",
                                        cost_json(level->alone, json_object()), "figures",
                                        figures_json(why, level->fastest)));
    }
    return add_reason(explanation_of_effect(why, effect),
                      json_pack("{so ss so so}", "name", json_of_text(effect->name), "verdict",
                                verdict_names[effect->verdict], "answer",
                                json_of_text(effect->answer), "values", values));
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
    json_t *json = query_json(why->lookup, why->size), *effects = json_array();
    for (size_t i = 0; i < why->effect_count; i++)
        json_array_append_new(effects, effect_json(why, &why->effects[i]));
    json_object_update_new(
        json,
        json_pack("{ss so so so ss ss so so}", "kind", why->lookup->series.kind, "variant",
                  rival_json(why), "enough_in_flight", json_of_number(why->evidence.enough_bytes),
                  "winner", winner_json(why), "bound", why->bound.name, "bound_reason",
                  why->bound.reason, "parameters", effects, "rejections", rejections_json(why)));
    add_launch(why, &why->launch, json);
    return json;
}
