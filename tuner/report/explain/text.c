/* An explanation in words. */
#include "report/explain/explain.h"
#include "report/query.h"
#include "report/text/table.h"

/* The figure that shows what a template's axis changes. */
static const struct gauge {
    const char *axis;
    enum figure figure;
    const char *meaning;
} gauges[] = {
    {"loop", FIGURE_WAVES, "how many times the grid's blocks fill the GPU"},
    {"waves", FIGURE_BLOCKS, "the size of the grid"},
    {"elems_per_thread", FIGURE_IN_FLIGHT, "the most bytes that are on their way at once"},
    {"vectors_per_thread", FIGURE_IN_FLIGHT, "the most bytes that are on their way at once"},
    {"vector_width", FIGURE_INSTRUCTIONS, "the load and store instructions for each element"},
    {"layout", FIGURE_SECTOR_USE, "what a warp's access uses of the sectors that it touches"},
    {"block_size", FIGURE_OCCUPANCY, "the share of an SM's threads that are resident"},
};

/* Or NULL, as for a kernel of one's own, whose parameters may mean anything. */
static const struct gauge *gauge_of(const struct explanation *why, const struct effect *effect) {
    const struct launch_stats winner = evidence_launch_stats(&why->evidence, why->at_size->winner);
    for (const struct gauge *gauge = gauges; gauge < gauges + LENGTH(gauges); gauge++)
        if (text_equal(gauge->axis, effect->name) && winner.figures[FIGURE_WIDTH] > 0 &&
            winner.figures[gauge->figure] > 0)
            return gauge;
    return NULL;
}

/* `against` is what the cost is measured against. */
static struct label standing_label(const struct explanation *why, struct cost cost,
                                   const struct measurement *against) {
    return cost.measurement != against       ? cost_label(cost)
           : against == why->at_size->winner ? label_format("winner")
                                             : label_format("best");
}

static void add_standing(struct explanation *why, struct text *out) {
    const struct size_results *at_size = why->at_size;
    const struct label tuned = size_label(at_size->tuning->size);
    text_addf(out, "\nThe trials at %s%s\n", tuned.text,
              why->answer.size_match == MATCH_EXACT ? "" : ", from which all that follows comes");
    text_addf(out, "  Of %s tried, the winner is %s.\n  It takes %s, and %s with it.\n",
              label_count((int64_t)at_size->measurement_count, "config").text,
              results_config_label(&why->results, at_size->winner->variant),
              label_time(at_size->winner->time_us).text,
              why->ties > 1 ? label_format("%zu others tie", why->ties).text
              : why->ties   ? "one other ties"
                            : "no other ties");
    if (at_size->tuning->naive_us > 0)
        text_addf(out, "  The reference kernel takes %s, or %.2fx as long.\n",
                  label_time(at_size->tuning->naive_us).text,
                  at_size->tuning->naive_us / at_size->winner->time_us);
    if (why->cost.measurement != at_size->winner)
        text_addf(out, "  The config at the top is another, %s; against this winner: %s.\n",
                  why->answer.match == MATCH_PINNED ? "which is pinned"
                  : why->lookup->table.contract->takes_extents
                      ? "which suits this shape"
                      : "chosen for the sizes between two tuned ones",
                  standing_label(why, why->cost, at_size->winner).text);
    text_addf(out, "\nWhat limits it at %s?\n", tuned.text);
    add_indented(why->bound.reason, 2, out);
}

static void add_levels(struct explanation *why, const struct effect *effect, struct text *out) {
    const struct gauge *gauge = gauge_of(why, effect);
    const struct measurement *best = why->at_size->winner;
    struct table table = {0};
    const char *const headings[] = {"best time", "vs best", "changed alone", "tried"};
    table_left(&table, "    %s", effect->name);
    for (size_t i = 0; i < LENGTH(headings); i++)
        table_right(&table, "%s", headings[i]);
    if (gauge)
        table_right(&table, "%s", figure_names[gauge->figure].heading);
    for (size_t i = 0; i < effect->level_count; i++)
        best = effect->levels[i].best.loss == 0 ? effect->levels[i].fastest : best;
    for (const struct level *l = effect->levels; l < effect->levels + effect->level_count; l++) {
        table_end_row(&table);
        table_left(&table, "    %s", results_spell(&why->results, &l->value));
        table_right(&table, "%s", l->fastest ? label_time(l->fastest->time_us).text : "-");
        table_right(&table, "%s",
                    l->best.loss == 0 ? "best" : standing_label(why, l->best, best).text);
        table_right(&table, "%s", standing_label(why, l->alone, why->at_size->winner).text);
        table_right(&table, "%zu", l->tried);
        if (gauge && l->fastest) {
            const struct launch_stats p = evidence_launch_stats(&why->evidence, l->fastest);
            table_right(&table, "%s", figure_label(gauge->figure, p.figures[gauge->figure]).text);
        }
    }
    table_finish(&table, out);
    if (gauge)
        text_addf(out, "  \"%s\" is %s.\n", figure_names[gauge->figure].heading, gauge->meaning);
    add_indented(explanation_of_effect(why, effect).text, 2, out);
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
            add_levels(why, effect, out);
        tables |= effect->level_count > 1;
    }
    if (tables)
        text_addf(out,
                  "\n\"best time\" is %s config tried with that value, whatever its "
                  "other parameters, and any last column is of that config. \"changed alone\" is "
                  "the winner with only that value "
                  "changed. A tie is a finalist whose time cannot be told from the winner's.\n",
                  *why->results.series->objective ? "that of the least costly" : "the fastest");
}

static void add_rejection(struct explanation *why, const struct rejection *rejection,
                          struct text *out) {
    const struct trial *trial = &rejection->example->trial;
    struct config config;
    db_config(why->results.db, rejection->example->config, &why->results.arena, &config);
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

static void add_row(struct table *table, const char *name, const char *ours, const char *winners) {
    table_end_row(table);
    table_left(table, "    %s", name);
    table_right(table, "%s", ours);
    table_right(table, "%s", winners);
}

static void add_side_by_side(struct explanation *why, struct text *out) {
    const struct size_results *at_size = why->at_size;
    const struct launch_stats ours = evidence_launch_stats(&why->evidence, why->rival.measurement);
    const struct launch_stats winner = evidence_launch_stats(&why->evidence, at_size->winner);
    struct table table = {0};
    table_left(&table, " ");
    table_right(&table, "this config");
    table_right(&table, "the winner");
    for (const struct setting *s = ours.settings.items;
         s < ours.settings.items + ours.settings.count; s++) {
        const struct value *other = settings_find(winner.settings, s->name);
        if (!other || !value_equal(other, &s->value))
            add_row(&table, s->name, results_spell(&why->results, &s->value),
                    results_spell(&why->results, other));
    }
    add_row(&table, "time", label_time(ours.trial->time_us).text,
            label_time(winner.trial->time_us).text);
    const double shares[] = {measurement_peak_share(at_size, why->rival.measurement),
                             measurement_peak_share(at_size, at_size->winner)};
    if (shares[0] > 0 && (MAX(shares[0], shares[1]) <= 1 || at_size->series->mode.warm))
        add_row(&table, "share of the memory's peak", label_format("%.1f%%", 100 * shares[0]).text,
                label_format("%.1f%%", 100 * shares[1]).text);
    for (enum figure f = 0; f < FIGURE_COUNT; f++)
        if (ours.figures[f] > 0 || winner.figures[f] > 0)
            add_row(&table, figure_names[f].row, figure_label(f, ours.figures[f]).text,
                    figure_label(f, winner.figures[f]).text);
    table_finish(&table, out);
}

static void add_verdict(struct explanation *why, struct text *out) {
    const struct rival *rival = &why->rival;
    const struct measurement *winner = why->at_size->winner;
    const struct walk *walk = &rival->launch.walk;
    const struct cost cost = cost_against(rival->measurement, winner);
    if (rival->measurement == winner) {
        text_add(out, "  This config is the winner.\n");
        return;
    }
    if (explanation_ties(why, rival->measurement))
        text_add(out, "  It is a tie: the final could not tell this config from the winner.\n");
    else if (*why->at_size->series->objective)
        text_addf(out, "  It costs %s.\n", standing_label(why, cost, winner).text);
    else if (cost.loss >= 1)
        text_addf(out, "  It takes %.1f times as long.\n", 1 + cost.loss);
    else
        text_addf(out, "  It takes %.1f%% longer.\n", 100 * cost.loss);
    add_side_by_side(why, out);
    if (walk->contiguous && walk->vectors == 1)
        text_add(out,
                 "  With one vector per thread, contiguous and coalesced are the same code.\n");
    if (!explanation_ties(why, rival->measurement))
        add_indented(rival->reason.text, 2, out);
    if (text_equal(rival->reason.cause, "unexplained") && !rival->launch.has_walk)
        text_add(out,
                 "  They do not show what the code does inside a block: its arithmetic, its use "
                 "of the caches, or branches on which a warp's threads diverge.\n");
}

static void add_rival(struct explanation *why, struct text *out) {
    const struct rival *rival = &why->rival;
    add_series_title(&why->lookup->series, out);
    text_addf(out, "\nsize      %s\nconfig    %s\n", size_label(why->size).text,
              results_config_label(&why->results, rival->measurement->variant));
    if (rival->trial->outcome == TRIAL_OK)
        explanation_add_launch(why, &rival->launch, out);
    text_addf(out, "\nAgainst the winner at %s%s\n", size_label(why->at_size->tuning->size).text,
              why->answer.size_match == MATCH_EXACT ? "" : ", the nearest tuned size");
    if (rival->trial->outcome == TRIAL_OK) {
        add_verdict(why, out);
    } else {
        text_addf(out, "  It was rejected (%s), so it has no time.\n",
                  outcome_phrases[rival->trial->outcome]);
        add_indented(rival->trial->detail, 4, out);
    }
}

void explanation_text(struct explanation *why, struct text *out) {
    if (why->rival.measurement) {
        add_rival(why, out);
        return;
    }
    query_text(why->lookup, why->size, out);
    explanation_add_launch(why, &why->launch, out);
    add_standing(why, out);
    add_effects(why, out);
    add_rejections(why, out);
}
