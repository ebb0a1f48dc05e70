/* The page's panel for each device: its winners, what each parameter was worth, and the source. */
#include "report/effects.h"
#include "report/page.h"

enum { MAX_OPEN_PANELS = 2 };

/* A full bar is at least this loss, so that a small difference looks small. */
static const double least_full_loss = 0.10;

static void add_winner(struct survey *survey, const struct site *site, const struct config *columns,
                       struct scope *panel) {
    const double gbps = site_gbps(site, site->winner), share = site_peak_share(site, site->winner);
    const struct settings settings = survey_settings(survey, site->winner->variant);
    struct scope *row = scope_append(panel, "winners");
    scope_set(row, "size", "%s", size_label(site->tuning->size).text);
    scope_set(row, "time", "%s", label_time(site->winner->time_us).text);
    scope_set(row, "gbps", "%s", gbps > 0 ? label_format("%.*f", gbps < 100, gbps).text : "-");
    scope_set(row, "share", "%s", share > 0 ? label_format("%.1f%%", 100 * share).text : "-");
    for (size_t c = 0; c < columns->count; c++)
        page_set(scope_append(row, "settings"), "text",
                 survey_spell(survey, settings_find(settings, columns->settings[c].name)));
}

static void add_effect(struct survey *survey, const struct effect *effect, struct scope *panel) {
    const bool measured = effect->verdict != VERDICT_NOT_MEASURED;
    struct scope *card = scope_append(panel, measured ? "effects" : "unmeasured");
    page_set(card, "parameter", effect->name);
    page_set(card, "answer", effect->answer);
    page_set(card, "caveat", effect->caveat ? effect->caveat : "");
    double full = least_full_loss;
    for (size_t i = 0; i < effect->level_count; i++)
        full = MAX(full, effect->levels[i].best.loss);
    for (size_t i = 0; i < effect->level_count; i++) {
        const struct cost cost = effect->levels[i].best;
        struct scope *bar = scope_append(card, "levels");
        page_set(bar, "value", survey_spell(survey, &effect->levels[i].value));
        scope_set(bar, "bar", "%.1f", 100 * MAX(cost.loss, 0) / full);
        scope_set(bar, "text", "%s", cost.loss == 0 ? "best" : cost_label(cost).text);
    }
}

static void add_largest(struct survey *survey, const struct site *site, struct scope *panel) {
    struct effect *effects = NULL;
    const size_t count = effects_at(survey, site, &effects);
    for (size_t i = 0; i < count; i++)
        add_effect(survey, &effects[i], panel);
    const struct stored_code source =
        db_code(survey->db, site->series->id, site->tuning->winner_id, "source", &survey->arena);
    page_set(panel, "source", source.data ? source.data : "");
    scope_set(panel, "largest", "%s", size_label(site->tuning->size).text);
}

static void add_panel(struct survey *survey, size_t device, const struct config *columns,
                      struct scope *section) {
    const struct device *model = &survey->series[device].device;
    struct scope *panel = page_append_device(survey, device, section, "devices");
    scope_set(panel, "open", "%s", survey->device_count <= MAX_OPEN_PANELS ? " open" : "");
    scope_set(panel, "facts", "%s",
              model->peak_gbps > 0 ? label_format("sm_%d, %d SMs, peak %.0f GB/s", model->arch,
                                                  model->sm_count, model->peak_gbps)
                                         .text
                                   : "");
    const struct site *largest = NULL;
    for (size_t s = 0; s < survey->size_count; s++)
        if (survey_site(survey, s, device)->winner) {
            largest = survey_site(survey, s, device);
            add_winner(survey, largest, columns, panel);
        }
    if (largest)
        add_largest(survey, largest, panel);
}

void page_add_devices(struct survey *survey, struct scope *section) {
    struct config columns, fixed;
    struct text label = {0};
    compare_columns(survey, &columns, &fixed);
    for (size_t c = 0; c < columns.count; c++)
        page_set(scope_append(section, "columns"), "text", columns.settings[c].name);
    if (fixed.count)
        add_settings(fixed.settings, fixed.count, &label);
    page_set_wrapping(section, "fixed", text_view(&label));
    scope_flag(section, "bandwidth", series_has_script(survey->series));
    text_free(&label);
    for (size_t d = 0; d < survey->device_count; d++)
        add_panel(survey, d, &columns, section);
}
