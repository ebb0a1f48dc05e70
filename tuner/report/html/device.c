/* The page's panel for each device: its search at one size, its winners at all, and the source. */
#include <math.h>
#include <string.h>

#include "report/bound.h"
#include "report/html/page.h"
#include "report/html/sheet.h"

enum { MAX_OPEN_PANELS = 2, TOP_CONFIGS = 10 };

struct panel {
    struct survey *survey;
    size_t device;
    struct chart chart;
    struct scope *scope;
};

/* A config at a size, as it is shown. What is not known is "-". */
struct figures {
    struct label time, cost, gbps, share, gain, registers, occupancy;
    bool estimated;
};

static struct figures figures_of(struct survey *survey, const struct site *site,
                                 const struct reading *reading) {
    const struct series *series = site->series;
    const struct trial trial = db_trial(survey->db, site->tuning->id,
                                        survey->variants[reading->variant].id, &survey->arena);
    const struct label none = {"-"};
    const double gbps = site_gbps(site, reading), naive_us = site->tuning->naive_us;
    const int64_t warps = trial.plan ? (step_threads(trial.plan->steps) + 31) / 32 : 0;
    const double resident = 32.0 * (double)warps * trial.blocks_per_sm;
    const int room = series->device.threads_per_sm;
    const bool given = *series->objective && trial.basis == BASIS_GIVEN;
    return (struct figures){
        label_time(reading->time_us),
        given ? label_format("%.4g", reading->cost) : label_cost(series, &trial),
        gbps > 0 ? label_format("%.*f", gbps < 100, gbps) : none,
        page_percent(site_peak_share(site, reading)),
        naive_us > 0 && reading->time_us > 0 ? page_ratio(naive_us / reading->time_us) : none,
        trial.registers ? label_format("%d", trial.registers) : none,
        room && resident > 0 ? label_format("%.0f%%", 100 * resident / room) : none,
        trial.basis == BASIS_ESTIMATE};
}

/* Its name is "-" where nothing is known. */
static struct bound limiter_of(struct panel *panel, const struct site *site) {
    for (size_t i = 0; i < panel->chart.station_count; i++) {
        if (panel->chart.stations[i].tuning.id != site->tuning->id || !(site->winner->time_us > 0))
            continue;
        struct bound bound =
            bound_at(&panel->chart, &panel->chart.stations[i], &panel->survey->arena);
        char *name = arena_string(&panel->survey->arena, bound.name);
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
    const size_t tried = ranking->site->reading_count,
                 allowed = (size_t)ranking->site->tuning->allowed;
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
    const struct site *site = ranking->site;
    const struct figures figures = figures_of(panel->survey, site, site->winner);
    const struct bound limiter = limiter_of(panel, site);
    struct scope *scope = panel->scope;
    add_tile(scope, "winner's cost", figures.cost.text, site->series->objective);
    add_tile(scope, "winner's time", figures.time.text,
             site->winner->tied ? label_count((long long)site_ties(site), "tie").text : "");
    add_tile(scope, "gain over naive", figures.gain.text,
             label_format("naive: %s", label_time(site->tuning->naive_us).text).text);
    add_tile(scope, "of peak", figures.share.text, label_format("%s GB/s", figures.gbps.text).text);
    add_tile(scope, "registers", figures.registers.text, "per thread");
    add_tile(scope, "occupancy", figures.occupancy.text, "of an SM's warps");
    add_tile(scope, "limiter", limiter.name, "inferred");
    page_set(scope, "reason", limiter.reason);
    add_coverage(ranking, scope);
}

/* A column for each parameter in which `readings` differ. The others are set as `name`. */
static void split_parameters(struct panel *panel, const struct reading *const *readings,
                             size_t count, const char *name, struct config *columns) {
    const struct settings first = survey_settings(panel->survey, readings[0]->variant);
    struct config fixed = {.count = 0};
    struct text label = {0};
    columns->count = 0;
    for (const struct setting *s = first.items; s < first.items + first.count; s++) {
        bool same = true;
        for (size_t i = 1; same && i < count; i++) {
            const struct value *value = survey_value(panel->survey, readings[i], s->name);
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
static void add_values(struct survey *survey, const struct config *columns,
                       const struct reading *reading, const struct reading *base,
                       struct sheet *sheet) {
    for (size_t c = 0; c < columns->count; c++) {
        const char *name = columns->settings[c].name;
        const char *text = survey_spell(survey, survey_value(survey, reading, name));
        sheet_cell(sheet, name, text);
        if (base && !text_equal(text, survey_spell(survey, survey_value(survey, base, name))))
            sheet_style(sheet, "other");
    }
}

static void add_top(struct panel *panel, const struct ranking *ranking) {
    const size_t count = MIN(ranking->count, (size_t)TOP_CONFIGS);
    const struct reading *readings[TOP_CONFIGS] = {ranking->site->winner};
    struct sheet sheet = {0};
    struct config columns;
    for (size_t i = 1; i < count; i++)
        readings[i] = ranking->entrants[i].reading;
    split_parameters(panel, readings, count, "top_fixed", &columns);
    for (size_t i = 0; i < count; i++) {
        const struct figures figures = figures_of(panel->survey, ranking->site, readings[i]);
        const struct cost cost = cost_against(readings[i], readings[0]);
        sheet_row(&sheet);
        sheet_cell(&sheet, "loss", i ? page_loss(cost).text : "winner");
        sheet_style(&sheet, cost.tie ? "tie" : "");
        sheet_cell(&sheet, "cost", figures.estimated ? "estimated" : figures.cost.text);
        sheet_cell(&sheet, "time", figures.time.text);
        sheet_cell(&sheet, "regs", figures.registers.text);
        sheet_cell(&sheet, "occupancy", figures.occupancy.text);
        add_values(panel->survey, &columns, readings[i], readings[0], &sheet);
    }
    sheet_finish(&sheet, panel->scope, "top");
}

static void add_search(struct panel *panel, const struct site *site) {
    struct survey *survey = panel->survey;
    const struct ranking ranking = ranking_of(survey, site);
    const struct stored_code source =
        db_code(survey->db, site->series->id, site->tuning->winner_id, "source", &survey->arena);
    page_set(panel->scope, "source", source.data ? source.data : "");
    scope_set(panel->scope, "focus", "%s", size_label(site->tuning->size).text);
    add_tiles(panel, &ranking);
    add_top(panel, &ranking);
    page_add_distribution(&ranking, panel->scope);
    page_add_progress(&ranking, panel->scope);
    page_add_parameters(&ranking, panel->scope);
}

static void add_winner(struct panel *panel, const struct site *site, struct sheet *sheet) {
    const struct figures figures = figures_of(panel->survey, site, site->winner);
    const size_t allowed = (size_t)site->tuning->allowed;
    const struct label tried = page_count(site->reading_count);
    sheet_cell(sheet, "cost", figures.cost.text);
    sheet_cell(sheet, "time", figures.time.text);
    sheet_cell(sheet, "GB/s", figures.gbps.text);
    sheet_cell(sheet, "of peak", figures.share.text);
    sheet_cell(sheet, "gain", figures.gain.text);
    sheet_cell(sheet, "regs", figures.registers.text);
    sheet_cell(sheet, "occupancy", figures.occupancy.text);
    sheet_cell(sheet, "limiter", limiter_of(panel, site).name);
    sheet_cell(sheet, "tried",
               allowed ? label_format("%s/%s", tried.text, page_count(allowed).text).text
                       : tried.text);
    sheet_cell(sheet, "ties", site->winner->tied ? page_count(site_ties(site)).text : "-");
}

static void add_winners(struct panel *panel, const struct site *const *sites, size_t count) {
    const struct reading **readings =
        arena_alloc(&panel->survey->arena, count, sizeof(const struct reading *));
    struct sheet figures = {0}, configs = {0};
    struct config columns;
    for (size_t i = 0; i < count; i++)
        readings[i] = sites[i]->winner;
    split_parameters(panel, readings, count, "winners_fixed", &columns);
    for (size_t i = 0; i < count; i++) {
        for (int s = 0; s < 2; s++) {
            struct sheet *sheet = s ? &configs : &figures;
            sheet_row(sheet);
            sheet_cell(sheet, "size", size_label(sites[i]->tuning->size).text);
            sheet_style(sheet, "head");
        }
        add_winner(panel, sites[i], &figures);
        add_values(panel->survey, &columns, readings[i], NULL, &configs);
    }
    sheet_finish(&figures, panel->scope, "winners");
    sheet_finish(&configs, panel->scope, "winning_configs");
    scope_flag(panel->scope, "winners_differ", columns.count);
}

static void fill_panel(struct panel *panel, const struct size *focus) {
    struct survey *survey = panel->survey;
    const struct site **sites =
        arena_alloc(&survey->arena, survey->size_count + 1, sizeof(const struct site *));
    const struct site *shown = NULL;
    size_t count = 0;
    for (size_t s = 0; s < survey->size_count; s++) {
        const struct site *site = survey_site(survey, s, panel->device);
        if (site->winner)
            sites[count++] = site;
        if (site->winner && !(shown && focus && size_equal(shown->tuning->size, *focus)))
            shown = site;
    }
    if (shown)
        add_search(panel, shown);
    if (count > 1)
        add_winners(panel, sites, count);
    if (page_is_shaped(survey))
        page_add_shapes(survey, panel->device, &panel->chart, panel->scope);
}

void page_add_devices(struct survey *survey, const struct size *focus, struct scope *section) {
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct series *series = &survey->series[d];
        const struct device *model = &series->device;
        struct panel panel = {survey, d,
                              .scope = page_append_device(survey, d, section, "devices")};
        gt_error no_winner = {0};
        chart_load(survey->db, series, &panel.chart, &no_winner);
        error_clear(&no_winner);
        scope_flag(panel.scope, "open", !d || survey->device_count <= MAX_OPEN_PANELS);
        scope_flag(panel.scope, "imported", model->origin == ORIGIN_IMPORTED);
        scope_set(panel.scope, "facts", "%s", "");
        if (model->peak_gbps > 0)
            scope_set(panel.scope, "facts", "sm_%d, %d SMs, peak %.0f GB/s", model->arch,
                      model->sm_count, model->peak_gbps);
        fill_panel(&panel, focus);
        chart_free(&panel.chart);
    }
}
