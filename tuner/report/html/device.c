/* The page's panel for each device: its search at one size, its winners at all, and the source. */
#include <math.h>
#include <string.h>

#include "report/bound.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/html/sheet.h"

enum { MAX_OPEN_PANELS = 2, TOP_CONFIGS = 10 };

struct panel {
    struct results *results;
    size_t device;
    struct lookup lookup;
    struct scope *scope;
};

/* A config at a size, as it is shown. What is not known is "-". */
struct figures {
    struct label time, cost, gbps, share, gain, registers, occupancy;
    bool estimated;
};

static struct figures figures_of(struct results *results, const struct size_results *at_size,
                                 const struct measurement *measurement) {
    const struct series *series = at_size->series;
    const struct trial trial =
        db_trial(results->db, at_size->tuning->id, results->variants[measurement->variant].id,
                 &results->arena);
    const struct label none = {"-"};
    const double gbps = measurement_gbps(at_size, measurement),
                 naive_us = at_size->tuning->naive_us;
    const int64_t warps = trial.plan ? (step_threads(trial.plan->steps) + 31) / 32 : 0;
    const double resident = 32.0 * (double)warps * trial.blocks_per_sm;
    const int room = series->device.threads_per_sm;
    const bool given = *series->objective && trial.basis == BASIS_GIVEN;
    return (struct figures){
        label_time(measurement->time_us),
        given ? label_format("%.4g", measurement->cost) : label_cost(series, &trial),
        gbps > 0 ? label_format("%.*f", gbps < 100, gbps) : none,
        page_percent(measurement_peak_share(at_size, measurement)),
        naive_us > 0 && measurement->time_us > 0 ? page_ratio(naive_us / measurement->time_us)
                                                 : none,
        trial.registers ? label_format("%d", trial.registers) : none,
        room && resident > 0 ? label_format("%.0f%%", 100 * resident / room) : none,
        trial.basis == BASIS_ESTIMATE};
}

/* Its name is "-" where nothing is known. */
static struct bound limiter_of(struct panel *panel, const struct size_results *at_size) {
    for (size_t i = 0; i < panel->lookup.size_info_count; i++) {
        if (panel->lookup.size_infos[i].tuning.id != at_size->tuning->id ||
            !(at_size->winner->time_us > 0))
            continue;
        struct bound bound =
            bound_at(&panel->lookup, &panel->lookup.size_infos[i], &panel->results->arena);
        char *name = arena_string(&panel->results->arena, bound.name);
        for (char *c = name; (c = strchr(c, '_'));)
            *c = ' ';
        if (!text_equal(name, "unknown"))
            return (struct bound){.name = name, .reason = bound.reason};
    }
    return (struct bound){.name = "-", .reason = ""};
}

static void add_tile(struct scope *panel, const char *name, const char *figure, const char *note) {
    if (text_equal(figure, "-"))
        return;
    struct scope *tile = scope_append(panel, "tiles");
    page_set(tile, "name", name);
    page_set(tile, "figure", figure);
    page_set(tile, "note", note);
}

static void add_coverage(const struct ranking *ranking, struct scope *panel) {
    const size_t tried = ranking->at_size->measurement_count,
                 allowed = (size_t)ranking->at_size->tuning->allowed;
    const double percent = 100 * (double)tried / (double)MAX(allowed, tried);
    size_t outcomes[OUTCOME_COUNT] = {0}, estimated = 0;
    struct text failures = {0};
    for (size_t i = 0; i < ranking->attempt_count; i++) {
        outcomes[ranking->attempts[i].outcome]++;
        estimated += ranking->attempts[i].estimated;
    }
    scope_set(panel, "estimated", "%s", estimated ? page_count(estimated).text : "");
    for (int o = TRIAL_OK + 1; o < OUTCOME_COUNT; o++)
        if (outcomes[o])
            text_join(&failures, ", ",
                      label_format("%s %s", page_count(outcomes[o]).text, outcome_phrases[o]).text);
    add_tile(panel, "configs tried", page_count(tried).text,
             !allowed ? "the space's size is not stored"
             : ranking_is_partial(ranking)
                 ? label_format("%.*f%% of %s", percent < 0.1 ? 3 : 1, fmin(percent, 99.9),
                                page_count(allowed).text)
                       .text
                 : "the whole space");
    if (failures.length)
        add_tile(panel, "rejected", page_count(tried - outcomes[TRIAL_OK]).text, failures.data);
    if (outcomes[TRIAL_OK] > ranking->count)
        scope_set(panel, "unranked", "%s", page_count(outcomes[TRIAL_OK] - ranking->count).text);
    scope_flag(panel, "unbounded", !allowed);
    scope_flag(panel, "partial", ranking_is_partial(ranking));
    text_free(&failures);
}

static void add_tiles(struct panel *panel, const struct ranking *ranking) {
    const struct size_results *at_size = ranking->at_size;
    const struct figures figures = figures_of(panel->results, at_size, at_size->winner);
    const struct bound limiter = limiter_of(panel, at_size);
    struct scope *scope = panel->scope;
    add_tile(scope, "winner's cost", figures.cost.text, at_size->series->objective);
    add_tile(scope, "winner's time", figures.time.text,
             at_size->winner->tied ? label_count((long long)count_ties(at_size), "tie").text : "");
    add_tile(scope, "gain over naive", figures.gain.text,
             label_format("naive: %s", label_time(at_size->tuning->naive_us).text).text);
    add_tile(scope, "of peak", figures.share.text, label_format("%s GB/s", figures.gbps.text).text);
    add_tile(scope, "registers", figures.registers.text, "per thread");
    add_tile(scope, "occupancy", figures.occupancy.text, "of an SM's warps");
    add_tile(scope, "limiter", limiter.name, "inferred");
    page_set(scope, "reason", limiter.reason);
    add_coverage(ranking, scope);
}

/* A column for each parameter in which `measurements` differ. The others are set as `name`. */
static void split_parameters(struct panel *panel, const struct measurement *const *measurements,
                             size_t count, const char *name, struct config *columns) {
    const struct settings first = results_settings(panel->results, measurements[0]->variant);
    struct config fixed = {.count = 0};
    struct text label = {0};
    columns->count = 0;
    for (const struct setting *s = first.items; s < first.items + first.count; s++) {
        bool same = true;
        for (size_t i = 1; same && i < count; i++) {
            const struct value *value = results_value(panel->results, measurements[i], s->name);
            same = value && value_equal(value, &s->value);
        }
        config_set(same ? &fixed : columns, s->name, s->value);
    }
    if (fixed.count)
        add_settings(fixed.settings, fixed.count, &label);
    page_set_wrapping(panel->scope, name, text_view(&label));
    text_free(&label);
}

/* Values that differ from those of `base`, if there is one, stand out. */
static void add_values(struct results *results, const struct config *columns,
                       const struct measurement *measurement, const struct measurement *base,
                       struct sheet *sheet) {
    for (size_t c = 0; c < columns->count; c++) {
        const char *name = columns->settings[c].name;
        const char *text = results_spell(results, results_value(results, measurement, name));
        sheet_cell(sheet, name, text);
        if (base && !text_equal(text, results_spell(results, results_value(results, base, name))))
            sheet_style(sheet, "other");
    }
}

static void add_top(struct panel *panel, const struct ranking *ranking) {
    const size_t count = MIN(ranking->count, (size_t)TOP_CONFIGS);
    const struct measurement *measurements[TOP_CONFIGS] = {ranking->at_size->winner};
    struct sheet sheet = {0};
    struct config columns;
    for (size_t i = 1; i < count; i++)
        measurements[i] = ranking->entrants[i].measurement;
    split_parameters(panel, measurements, count, "top_fixed", &columns);
    for (size_t i = 0; i < count; i++) {
        const struct figures figures =
            figures_of(panel->results, ranking->at_size, measurements[i]);
        const struct cost cost = cost_against(measurements[i], measurements[0]);
        sheet_row(&sheet);
        sheet_cell(&sheet, "loss", i ? page_loss(cost).text : "winner");
        sheet_style(&sheet, cost.tie ? "tie" : "");
        sheet_cell(&sheet, "cost", figures.estimated ? "estimated" : figures.cost.text);
        sheet_cell(&sheet, "time", figures.time.text);
        sheet_cell(&sheet, "regs", figures.registers.text);
        sheet_cell(&sheet, "occupancy", figures.occupancy.text);
        add_values(panel->results, &columns, measurements[i], measurements[0], &sheet);
    }
    sheet_finish(&sheet, panel->scope, "top");
}

static void add_search(struct panel *panel, const struct size_results *at_size) {
    struct results *results = panel->results;
    const struct ranking ranking = ranking_of(results, at_size);
    const struct stored_code source = db_code(
        results->db, at_size->series->id, at_size->tuning->winner_id, "source", &results->arena);
    page_set(panel->scope, "source", source.data ? source.data : "");
    scope_set(panel->scope, "focus", "%s", size_label(at_size->tuning->size).text);
    add_tiles(panel, &ranking);
    add_top(panel, &ranking);
    page_add_distribution(&ranking, panel->scope);
    page_add_progress(&ranking, panel->scope);
    page_add_parameters(&ranking, panel->scope);
}

static void add_winner(struct panel *panel, const struct size_results *at_size,
                       struct sheet *sheet) {
    const struct figures figures = figures_of(panel->results, at_size, at_size->winner);
    const size_t allowed = (size_t)at_size->tuning->allowed;
    const struct label tried = page_count(at_size->measurement_count);
    sheet_cell(sheet, "cost", figures.cost.text);
    sheet_cell(sheet, "time", figures.time.text);
    sheet_cell(sheet, "GB/s", figures.gbps.text);
    sheet_cell(sheet, "of peak", figures.share.text);
    sheet_cell(sheet, "gain", figures.gain.text);
    sheet_cell(sheet, "regs", figures.registers.text);
    sheet_cell(sheet, "occupancy", figures.occupancy.text);
    sheet_cell(sheet, "limiter", limiter_of(panel, at_size).name);
    sheet_cell(sheet, "tried",
               allowed ? label_format("%s/%s", tried.text, page_count(allowed).text).text
                       : tried.text);
    sheet_cell(sheet, "ties", at_size->winner->tied ? page_count(count_ties(at_size)).text : "-");
}

static void add_winners(struct panel *panel, const struct size_results *const *size_results,
                        size_t count) {
    const struct measurement **measurements =
        arena_alloc(&panel->results->arena, count, sizeof(const struct measurement *));
    struct sheet figures = {0}, configs = {0};
    struct config columns;
    for (size_t i = 0; i < count; i++)
        measurements[i] = size_results[i]->winner;
    split_parameters(panel, measurements, count, "winners_fixed", &columns);
    for (size_t i = 0; i < count; i++) {
        for (int s = 0; s < 2; s++) {
            struct sheet *sheet = s ? &configs : &figures;
            sheet_row(sheet);
            sheet_cell(sheet, "size", size_label(size_results[i]->tuning->size).text);
            sheet_style(sheet, "head");
        }
        add_winner(panel, size_results[i], &figures);
        add_values(panel->results, &columns, measurements[i], NULL, &configs);
    }
    sheet_finish(&figures, panel->scope, "winners");
    sheet_finish(&configs, panel->scope, "winning_configs");
    scope_flag(panel->scope, "winners_differ", columns.count);
}

static void fill_panel(struct panel *panel, const struct size *focus) {
    struct results *results = panel->results;
    const struct size_results **size_results =
        arena_alloc(&results->arena, results->size_count + 1, sizeof(const struct size_results *));
    const struct size_results *shown = NULL;
    size_t count = 0;
    for (size_t s = 0; s < results->size_count; s++) {
        const struct size_results *at_size = results_at(results, s, panel->device);
        if (at_size->winner)
            size_results[count++] = at_size;
        if (at_size->winner && !(shown && focus && size_equal(shown->tuning->size, *focus)))
            shown = at_size;
    }
    if (shown)
        add_search(panel, shown);
    if (count > 1)
        add_winners(panel, size_results, count);
    if (page_is_shaped(results))
        page_add_shapes(results, panel->device, &panel->lookup, panel->scope);
}

void page_add_devices(struct results *results, const struct size *focus, struct scope *section) {
    for (size_t d = 0; d < results->device_count; d++) {
        const struct series *series = &results->series[d];
        const struct device *model = &series->device;
        struct panel panel = {results, d,
                              .scope = page_append_device(results, d, section, "devices")};
        gt_error no_winner = {0};
        lookup_load(results->db, series, &panel.lookup, &no_winner);
        error_clear(&no_winner);
        scope_flag(panel.scope, "open", !d || results->device_count <= MAX_OPEN_PANELS);
        scope_flag(panel.scope, "imported", model->origin == ORIGIN_IMPORTED);
        scope_set(panel.scope, "facts", "%s", "");
        if (model->peak_gbps > 0)
            scope_set(panel.scope, "facts", "sm_%d, %d SMs, peak %.0f GB/s", model->arch,
                      model->sm_count, model->peak_gbps);
        fill_panel(&panel, focus);
        lookup_free(&panel.lookup);
    }
}
