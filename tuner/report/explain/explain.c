/* Gathers the facts of an explanation. */
#include "report/explain/explain.h"

#include <math.h>

static void find_standing(struct explanation *why) {
    const struct site *site = why->site;
    why->cost = cost_against(NULL, site->winner);
    for (size_t i = 0; i < site->reading_count; i++) {
        const struct reading *reading = &site->readings[i];
        why->ties += explanation_ties(why, reading);
        if (why->survey.variants[reading->variant].id == why->answer.pick->variant->variant_id)
            why->cost = cost_against(reading, site->winner);
    }
}

static void weigh_trials(struct db *db, struct explanation *why) {
    struct stored_trial *trials = NULL;
    const size_t count = db_trials(db, why->site->tuning->id, &why->survey.arena, &trials);
    for (size_t i = 0; i < count; i++) {
        struct rejection *rejection = &why->rejections[trials[i].trial.outcome];
        if (trials[i].live && trials[i].trial.outcome != TRIAL_OK && !rejection->count++)
            rejection->example = &trials[i];
    }
    why->evidence = evidence_gather(why->chart, &why->survey, trials, count, why->bound.launch_us);
}

static bool has_all_trials(const struct explanation *why) {
    size_t found = 0;
    while (found < why->site->reading_count && why->evidence.trials[found])
        found++;
    return found == why->site->reading_count;
}

bool explanation_load(struct db *db, const struct chart *chart, struct size size,
                      struct explanation *why, gt_error *err) {
    why->chart = chart;
    why->size = size;
    why->answer = chart_answer(chart, size);
    const struct station *station = why->answer.station;
    survey_load(db, &chart->series, 1, &chart->series, &station->tuning.size, &why->survey);
    why->site = why->survey.sites;
    if (!why->survey.size_count || !why->site->winner)
        return gt_fail_as(err, ERROR_NO_RESULT, "'%s' has no winner at %s; tune it again",
                          chart->series.name, size_label(station->tuning.size).text);
    const struct pick *pick = why->answer.pick;
    why->launch =
        portrait_of(chart, &pick->station->tuning,
                    (struct settings){pick->variant->settings, pick->variant->setting_count},
                    &pick->trial, size, chart->sm_count);
    why->bound = bound_at(chart, station, &why->survey.arena);
    find_standing(why);
    weigh_trials(db, why);
    why->effect_count = effects_at(&why->survey, why->site, &why->effects);
    return has_all_trials(why) ||
           gt_fail_as(err, ERROR_DATABASE, "the trials of '%s' cannot be read", chart->series.name);
}

/* How many of `wanted` it does not have. */
static size_t distance(struct settings settings, struct settings wanted) {
    size_t differing = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        const struct value *value = settings_find(settings, wanted.items[i].name);
        differing += !value || !value_equal(value, &wanted.items[i].value);
    }
    return differing;
}

static const struct reading *find_nearest(struct explanation *why, struct settings given) {
    const struct site *site = why->site;
    const struct settings winner = survey_settings(&why->survey, site->winner->variant);
    const struct reading *nearest = NULL;
    size_t least = SIZE_MAX;
    for (const struct reading *r = site->readings; r < site->readings + site->reading_count; r++) {
        const struct settings settings = survey_settings(&why->survey, r->variant);
        const size_t apart =
            distance(settings, winner) + (r->time_us > 0 ? 0 : CONFIG_MAX_SETTINGS);
        if (!distance(settings, given) &&
            (!nearest || apart < least || (apart == least && r->cost < nearest->cost))) {
            nearest = r;
            least = apart;
        }
    }
    return nearest;
}

/* Names the first setting that no trial has, or else says that they never came together. */
static bool fail_untried(struct explanation *why, struct settings given, const char *text,
                         gt_error *err) {
    const struct label size = size_label(why->site->tuning->size);
    const char **names = arena_alloc(&why->survey.arena, why->effect_count + 1, sizeof *names);
    size_t count = 0;
    const struct settings winner = survey_settings(&why->survey, why->site->winner->variant);
    for (; count < winner.count; count++)
        names[count] = winner.items[count].name;
    for (const struct setting *s = given.items; s < given.items + given.count; s++) {
        if (find_nearest(why, (struct settings){s, 1}))
            continue;
        if (!settings_find(winner, s->name))
            return gt_fail_unknown(err, "parameter", s->name, names);
        struct text values = {0};
        for (const struct effect *e = why->effects; e < why->effects + why->effect_count; e++)
            for (size_t i = 0; text_equal(e->name, s->name) && i < e->level_count; i++)
                text_join(&values, ", ", survey_spell(&why->survey, &e->levels[i].value));
        const char *tried = arena_own(&why->survey.arena, text_take(&values));
        return gt_fail_as(err, ERROR_NO_RESULT, "%s=%s was not tried at size %s%s%s", s->name,
                          survey_spell(&why->survey, &s->value), size.text,
                          *tried ? "; these were: " : "", tried);
    }
    return gt_fail_as(err, ERROR_NO_RESULT,
                      "no config with all of %s was tried at size %s; leave some of them out", text,
                      size.text);
}

bool explanation_choose(struct explanation *why, const char *settings, gt_error *err) {
    struct config config;
    struct rival *rival = &why->rival;
    if (!config_parse(settings, &config, &why->survey.arena, err))
        return false;
    const struct settings given = {config.settings, config.count};
    rival->reading = find_nearest(why, given);
    if (!rival->reading)
        return fail_untried(why, given, settings, err);
    rival->trial = &evidence_trial(&why->evidence, rival->reading)->trial;
    if (rival->trial->outcome != TRIAL_OK)
        return true;
    /* Only dispatch knows whether such a plan holds at another size. */
    const bool travels =
        !why->chart->routes.contract->takes_extents && !rival->trial->plan->domain.tied;
    rival->launch = portrait_of(
        why->chart, why->site->tuning, survey_settings(&why->survey, rival->reading->variant),
        rival->trial, travels ? why->size : why->site->tuning->size, why->chart->sm_count);
    rival->reason = reason_between(&why->evidence, rival->reading, why->site->winner);
    return true;
}

static struct reason reason_for_no_difference(struct explanation *why,
                                              const struct reading *worst) {
    const double share = site_peak_share(why->site, worst);
    if (text_equal(why->bound.name, "launch"))
        return (struct reason){"launch", "At this size the time is mostly the launch itself."};
    if (!text_equal(why->bound.name, "memory") || share < 0.8)
        return (struct reason){0};
    return (struct reason){
        "memory", arena_own(&why->survey.arena,
                            text_format("Every value reaches %.0f%% of the memory's peak, so the "
                                        "bytes set the time, and they are the same for all.",
                                        floor(100 * share)))};
}

/* If the winner with only this value changed is as fast as the value's best config, then whatever
 * else differs in that config is not why the value lost. */
static const struct reading *swap_as_fast(const struct explanation *why, const struct level *worst,
                                          const struct level *best) {
    const bool comparable =
        best->swapped == why->site->winner && worst->swapped && reading_passed(worst->swapped);
    return comparable && cost_against(worst->swapped, worst->fastest).close ? worst->swapped : NULL;
}

struct reason explanation_of_effect(struct explanation *why, const struct effect *effect) {
    const struct level *best = NULL, *worst = NULL;
    for (const struct level *l = effect->levels; l < effect->levels + effect->level_count; l++) {
        if (l->fastest && (!best || l->fastest->cost < best->fastest->cost))
            best = l;
        if (l->fastest && (!worst || l->fastest->cost > worst->fastest->cost))
            worst = l;
    }
    if (!best || best == worst || !why->launch.has_grid || *why->site->series->objective)
        return (struct reason){0};
    struct reason reason = reason_between(&why->evidence, worst->fastest, best->fastest);
    if (effect->verdict != VERDICT_MATTERS || text_equal(reason.cause, "none"))
        return reason_for_no_difference(why, worst->fastest);
    const struct reading *swap = swap_as_fast(why, worst, best);
    const struct reason alone = swap ? reason_between(&why->evidence, swap, best->swapped) : reason;
    const bool misleads =
        !text_equal(alone.cause, reason.cause) && !text_equal(alone.cause, "none");
    reason = misleads ? alone : reason;
    reason.text = arena_own(
        &why->survey.arena,
        text_format("Why is %s slower than %s, %s? %s", survey_spell(&why->survey, &worst->value),
                    survey_spell(&why->survey, &best->value),
                    misleads ? "changed alone" : "each at its best", reason.text));
    return reason;
}

void explanation_free(struct explanation *why) {
    survey_free(&why->survey);
}
