/* A comparison as CSV: one row for each size, chosen config and device that it would run on. */
#include "report/text/csv.h"
#include "report/compare/compare.h"

struct row {
    size_t size;
    const char *role;
    const struct series *winner_of; /* or NULL */
    const struct site *site;
    struct settings settings;
    struct cost cost;
};

static void add_number(double number, struct text *out) {
    text_addf(out, "%s,", number > 0 ? label_format("%.6g", number).text : "");
}

static void add_device(const struct series *series, struct text *out) {
    csv_text(series ? series->device.name : "", out);
    csv_text(series ? origin_names[series->device.origin] : "", out);
}

static void add_row(const struct survey *survey, const struct config *columns,
                    const struct row *row, struct text *out) {
    const struct series *series = row->site->series;
    const struct reading *reading = row->cost.reading;
    csv_text(series->name, out);
    text_addf(out, "%s,%s,", mode_name(series->mode),
              label_triple(survey->sizes[row->size].dim).text);
    add_device(series, out);
    text_addf(out, "%s,%s,", series->verified ? "true" : "false", row->role);
    add_device(row->winner_of, out);
    for (size_t c = 0; c < columns->count; c++)
        csv_value(settings_find(row->settings, columns->settings[c].name), out);
    csv_text(cost_names[row->cost.status], out);
    add_number(reading ? reading->time_us : 0, out);
    add_number(site_gbps(row->site, reading), out);
    add_number(site_peak_share(row->site, reading), out);
    if (reading)
        text_addf(out, "%.4f,%s,%s\n", row->cost.loss, row->cost.tie ? "true" : "false",
                  row->cost.close ? "true" : "false");
    else
        text_add(out, ",,\n");
}

/* `home` is where the variant won, or NULL for the portable one. */
static void add_variant(struct survey *survey, const struct config *columns, size_t size,
                        size_t variant, const struct site *home, struct text *out) {
    struct row row = {.size = size,
                      .winner_of = home ? home->series : NULL,
                      .settings = survey_settings(survey, variant)};
    for (size_t d = 0; d < survey->device_count; d++) {
        row.site = survey_site(survey, size, d);
        row.role = !home ? "portable" : row.site == home ? "winner" : "borrowed";
        row.cost = cost_at(row.site, variant);
        if (row.site->winner)
            add_row(survey, columns, &row, out);
    }
}

static void add_size(struct survey *survey, const struct config *columns, size_t size,
                     struct text *out) {
    for (size_t d = 0; d < survey->device_count; d++) {
        const struct site *site = survey_site(survey, size, d);
        const struct row gap = {size, "winner", site->series, site, .cost = cost_at(site, 0)};
        if (site->winner)
            add_variant(survey, columns, size, site->winner->variant, site, out);
        else
            add_row(survey, columns, &gap, out);
    }
    const struct portable portable = portable_at(survey, size);
    if (portable.candidates && survey_winners(survey, size) > 1)
        add_variant(survey, columns, size, portable.variant, NULL, out);
}

void compare_csv(struct survey *survey, struct text *out) {
    struct config columns, fixed;
    compare_columns(survey, &columns, &fixed);
    for (size_t c = 0; c < fixed.count; c++)
        config_set(&columns, fixed.settings[c].name, fixed.settings[c].value);
    text_add(out, "kernel,mode,size,device,origin,verified,role,winner_of,winner_origin,");
    for (size_t c = 0; c < columns.count; c++)
        csv_text(columns.settings[c].name, out);
    text_add(out, "status,time_us,gbps,peak_share,loss,tie,close\n");
    for (size_t s = 0; s < survey->size_count; s++)
        add_size(survey, &columns, s, out);
}
