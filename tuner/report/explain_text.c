/* An explanation in words. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/explain.h"
#include "report/query.h"
#include "report/table.h"

static void add_walk(const struct explanation *why, struct text *out) {
    const struct walk *walk = &why->walk;
    text_addf(out, "  A thread's share is %s",
              label_count(walk->vectors * walk->width, "element").text);
    if (walk->width > 1)
        text_addf(out, ", as %s of %" PRId64, label_count(walk->vectors, "vector").text,
                  walk->width);
    if (walk->steps > 1)
        text_addf(out, ", in each of %" PRId64 " steps of the loop", walk->steps);
    text_addf(out, ".\n  Idle threads, with no element: %" PRId64 ".\n", walk->idle_threads);
    walk_guard(walk, out);
    if (why->chart->routes.contract->scratch_bytes)
        text_add(out, "  Each block then combines its threads' totals, and the last block those of "
                      "all blocks.\n  An idle thread adds the identity.\n");
    char *formula = walk_formula(walk);
    text_addf(out, "\nWhich thread touches which elements%s\n  %s\n\n",
              walk->width > 1 ? " (in arrays aligned to 128 bytes)" : "", formula);
    free(formula);
    walk_picture(walk, out);
}

static void add_tiles(const struct explanation *why, struct text *out) {
    const struct step *step = why->answer.pick->trial.plan->steps;
    int64_t covered[3];
    for (int d = 0; d < 3; d++)
        covered[d] = why->grid[d] * step->tile[d];
    if (step->grid[0])
        text_add(out, "  The script fixes this grid, for the tuned size alone.\n");
    else if (covered[0] < why->size.dim[0])
        text_add(out, "  The grid is capped below the size, so the kernel must loop.\n");
    else
        text_addf(out, "  Tiles of %s elements cover %s, %s.\n", label_triple(step->tile).text,
                  label_triple(covered).text,
                  size_equal(size_3d(covered[0], covered[1], covered[2]), why->size)
                      ? "which is the size exactly"
                      : "so the kernel must guard against the excess");
    text_add(out, "  Which thread touches which element is up to the kernel's own source.\n");
}

static void add_launch(const struct explanation *why, struct text *out) {
    const struct step *step = why->answer.pick->trial.plan->steps;
    const int64_t blocks = why->grid[0] * why->grid[1] * why->grid[2];
    text_addf(out, "\nThe launch for %s\n", size_label(why->size).text);
    if (!why->has_grid && step->block[0])
        text_addf(out, "  Blocks have %s threads.\n", label_triple(step->block).text);
    if (!why->has_grid) {
        text_add(out, "  Imported results give neither the grid nor the indexing.\n");
    } else if (!why->grid_fits) {
        text_add(out, "  It needs more blocks than CUDA allows, so it cannot be launched.\n");
    } else if (!blocks) {
        text_add(out, "  There are no elements, so nothing is launched.\n");
    } else {
        text_addf(out, "  %s of %s: %" PRId64 " in all.\n", label_count(blocks, "block").text,
                  label_count(step_threads(step), "thread").text, blocks * step_threads(step));
        if (why->story)
            add_indented(why->story, 2, out);
        else
            (why->has_walk ? add_walk : add_tiles)(why, out);
    }
}

static void add_occupancy(const struct explanation *why, struct text *out) {
    const struct trial *trial = &why->answer.pick->trial;
    const int sm_count = why->chart->series.device.sm_count;
    const double threads = (double)(why->grid[0] * why->grid[1] * why->grid[2]) *
                           (double)step_threads(trial->plan->steps);
    text_add(out, "\nHow many threads are resident at once?\n");
    if (trial->registers)
        text_addf(out, "  Each thread has %d registers.\n", trial->registers);
    if (!why->resident_per_sm) {
        text_add(out, "  Not known: these results do not give the occupancy.\n");
        return;
    }
    text_addf(out, "  An SM holds %s, or %" PRId64 " threads",
              label_count(trial->blocks_per_sm, "block").text, why->resident_per_sm);
    if (why->occupancy > 0)
        text_addf(out, ": %.0f%% occupancy", 100 * why->occupancy);
    text_add(out, ".\n");
    if (why->resident)
        text_addf(out, "  The %d SMs hold %" PRId64 " threads at once", sm_count, why->resident);
    if (why->resident && threads > (double)why->resident)
        text_addf(out, ", so this launch runs in %.1f waves", threads / (double)why->resident);
    else if (why->resident && why->has_grid)
        text_addf(out, ", and this launch fills %.3g%% of that",
                  100 * threads / (double)why->resident);
    text_add(out, why->resident ? ".\n" : "");
}

static void add_standing(struct explanation *why, struct text *out) {
    const struct site *site = why->site;
    const struct label tuned = size_label(site->tuning->size);
    text_addf(out, "\nThe trials at %s%s\n", tuned.text,
              why->answer.size_match == MATCH_EXACT ? "" : ", from which all that follows comes");
    text_addf(out, "  Of %s tried, the winner is %s.\n  It takes %s; within the noise of it: %s.\n",
              label_count((int64_t)site->reading_count, "config").text,
              survey_config_label(&why->survey, site->winner->variant),
              label_time(site->winner->time_us).text,
              label_count((int64_t)why->ties, "other").text);
    if (site->tuning->naive_us > 0)
        text_addf(out, "  The reference kernel takes %s, or %.2fx as long.\n",
                  label_time(site->tuning->naive_us).text,
                  site->tuning->naive_us / site->winner->time_us);
    if (why->cost.reading != site->winner)
        text_addf(out, "  The config at the top is another, %s; against this winner: %s.\n",
                  why->answer.match == MATCH_PINNED ? "which is pinned"
                  : why->chart->routes.contract->takes_extents
                      ? "which suits this shape"
                      : "chosen for the sizes between two tuned ones",
                  cost_label(why->cost).text);
    text_addf(out, "\nWhat limits it at %s?\n", tuned.text);
    add_indented(why->bound.reason, 2, out);
}

static void add_levels(struct survey *survey, const struct effect *effect, struct text *out) {
    struct table table = {0};
    const char *const headings[] = {"best time", "vs best", "changed alone", "tried"};
    table_left(&table, "    %s", effect->name);
    for (size_t i = 0; i < LENGTH(headings); i++)
        table_right(&table, "%s", headings[i]);
    for (size_t i = 0; i < effect->level_count; i++) {
        const struct level *level = &effect->levels[i];
        const bool wins = level->swapped == survey->sites->winner;
        table_end_row(&table);
        table_left(&table, "    %s", survey_spell(survey, &level->value));
        table_right(&table, "%s", level->fastest ? label_time(level->fastest->time_us).text : "-");
        table_right(&table, "%s", level->best.loss == 0 ? "best" : cost_label(level->best).text);
        table_right(&table, "%s", wins ? "winner" : cost_label(level->alone).text);
        table_right(&table, "%zu", level->tried);
    }
    table_finish(&table, out);
}

static void add_effects(struct explanation *why, struct text *out) {
    bool tables = false;
    for (size_t i = 0; i < why->effect_count; i++) {
        const struct effect *effect = &why->effects[i];
        if (effect->question)
            text_addf(out, "\n%s\n  %s\n", effect->question, effect->answer);
        else
            text_addf(out, "\nDid %s matter?\n  %s\n", effect->name, effect->answer);
        if (effect->caveat && effect->verdict != VERDICT_NOT_MEASURED)
            text_addf(out, "  This counts only %s.\n", effect->caveat);
        if (effect->level_count > 1)
            add_levels(&why->survey, effect, out);
        tables |= effect->level_count > 1;
    }
    if (tables)
        text_addf(out,
                  "\n\"best time\" is %s config tried with that value, whatever its "
                  "other parameters.\n\"changed alone\" is the winner with only that value "
                  "changed. A tie is within the noise.\n",
                  *why->survey.series->objective ? "that of the least costly" : "the fastest");
}

static void add_rejection(struct explanation *why, const struct rejection *rejection,
                          struct text *out) {
    const struct trial *trial = &rejection->example->trial;
    struct config config;
    db_config(why->survey.db, rejection->example->config, &why->survey.arena, &config);
    text_addf(out, "  %zu %s, such as ", rejection->count, outcome_phrases[trial->outcome]);
    add_settings(config.settings, config.count, out);
    text_add(out, "\n");
    add_indented(trial->detail ? trial->detail : "(no reason was recorded)", 4, out);
}

static void add_rejections(struct explanation *why, struct text *out) {
    text_add(out, "\nWhy were configs rejected?\n");
    const size_t before = out->length;
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (why->rejections[outcome].count)
            add_rejection(why, &why->rejections[outcome], out);
    if (out->length == before)
        text_add(out, "  None that was tried was rejected.\n");
}

void explanation_text(struct explanation *why, struct text *out) {
    query_text(why->chart, why->size, out);
    add_launch(why, out);
    add_occupancy(why, out);
    add_standing(why, out);
    add_effects(why, out);
    add_rejections(why, out);
}
