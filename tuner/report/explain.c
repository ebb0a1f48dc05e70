/* Gathers the facts of an explanation. */
#include "report/explain.h"

#include "generate/generator.h"

static void find_launch(struct explanation *why) {
    const struct charted *variant = why->answer.pick->variant;
    const struct step *step = why->answer.pick->trial.plan->steps;
    why->has_grid = step->tile[0] || step->grid[0];
    why->grid_fits = why->answer.decision.trust != TRUST_NO_GRID;
    why->grid = why->answer.grid;
    why->has_walk = why->has_grid && series_streams(&why->chart->series);
    if (why->has_walk)
        why->walk = walk_of((struct settings){variant->settings, variant->setting_count}, step,
                            size_elements(why->size), why->grid[0]);
}

static void find_story(struct explanation *why) {
    const struct generator *generator = generator_named(why->chart->series.kind);
    const struct pick *pick = why->answer.pick;
    struct config config = {.count = pick->variant->setting_count};
    struct text story = {0};
    if (!generator || !generator->narrate)
        return;
    memcpy(config.settings, pick->variant->settings, config.count * sizeof *config.settings);
    generator->narrate(&config, pick->trial.plan, why->size, &story);
    why->story = arena_own(&why->survey.arena, text_take(&story));
}

static void find_occupancy(struct explanation *why) {
    const struct trial *trial = &why->answer.pick->trial;
    const struct device *device = &why->chart->series.device;
    const int64_t threads = step_threads(trial->plan->steps), warps = (threads + 31) / 32;
    why->resident_per_sm = trial->blocks_per_sm * threads;
    why->resident = why->resident_per_sm * device->sm_count;
    if (device->threads_per_sm) /* a part of a warp takes the room of a whole one */
        why->occupancy = (double)(trial->blocks_per_sm * warps * 32) / device->threads_per_sm;
}

static void find_standing(struct explanation *why) {
    const struct site *site = why->site;
    why->cost = cost_against(NULL, site->winner);
    for (size_t i = 0; i < site->reading_count; i++) {
        const struct reading *reading = &site->readings[i];
        const struct cost cost = cost_against(reading, site->winner);
        why->ties += cost.tie && reading != site->winner;
        if (why->survey.variants[reading->variant].id == why->answer.pick->variant->variant_id)
            why->cost = cost;
    }
}

static void find_rejections(struct db *db, struct explanation *why) {
    struct stored_trial *trials = NULL;
    const size_t count = db_trials(db, why->site->tuning->id, &why->survey.arena, &trials);
    for (size_t i = 0; i < count; i++) {
        struct rejection *rejection = &why->rejections[trials[i].trial.outcome];
        if (trials[i].live && trials[i].trial.outcome != TRIAL_OK && !rejection->count++)
            rejection->example = &trials[i];
    }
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
    find_launch(why);
    find_story(why);
    find_occupancy(why);
    find_standing(why);
    find_rejections(db, why);
    why->bound = bound_at(chart, station, &why->survey.arena);
    why->effect_count = effects_at(&why->survey, why->site, &why->effects);
    return true;
}

void explanation_free(struct explanation *why) {
    survey_free(&why->survey);
}
