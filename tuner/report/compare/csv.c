/* A comparison as CSV: one row for each size, chosen config and device that it would run on. */
#include "report/text/csv.h"
#include "report/compare/compare.h"

struct row {
    size_t size;
    const char *role;
    const struct series *winner_of; /* or NULL */
    const struct size_results *at_size;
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

static void add_row(const struct results *results, const struct config *columns,
                    const struct row *row, struct text *out) {
    const struct series *series = row->at_size->series;
    const struct measurement *measurement = row->cost.measurement;
    csv_text(series->name, out);
    text_addf(out, "%s,%s,", mode_name(series->mode),
              label_triple(results->sizes[row->size].dim).text);
    add_device(series, out);
    text_addf(out, "%s,%s,", series->verified ? "true" : "false", row->role);
    add_device(row->winner_of, out);
    for (size_t c = 0; c < columns->count; c++)
        csv_value(settings_find(row->settings, columns->settings[c].name), out);
    csv_text(cost_names[row->cost.status], out);
    add_number(measurement ? measurement->time_us : 0, out);
    add_number(measurement_gbps(row->at_size, measurement), out);
    add_number(measurement_peak_share(row->at_size, measurement), out);
    if (measurement)
        text_addf(out, "%.4f,%s,%s\n", row->cost.loss, row->cost.tie ? "true" : "false",
                  row->cost.close ? "true" : "false");
    else
        text_add(out, ",,\n");
}

/* `home` is where the variant won, or NULL for the portable one. */
static void add_variant(struct results *results, const struct config *columns, size_t size,
                        size_t variant, const struct size_results *home, struct text *out) {
    struct row row = {.size = size,
                      .winner_of = home ? home->series : NULL,
                      .settings = results_settings(results, variant)};
    for (size_t d = 0; d < results->device_count; d++) {
        row.at_size = results_at(results, size, d);
        row.role = !home ? "portable" : row.at_size == home ? "winner" : "borrowed";
        row.cost = cost_at(row.at_size, variant);
        if (row.at_size->winner)
            add_row(results, columns, &row, out);
    }
}

static void add_size(struct results *results, const struct config *columns, size_t size,
                     struct text *out) {
    for (size_t d = 0; d < results->device_count; d++) {
        const struct size_results *at_size = results_at(results, size, d);
        const struct row gap = {size, "winner", at_size->series, at_size,
                                .cost = cost_at(at_size, 0)};
        if (at_size->winner)
            add_variant(results, columns, size, at_size->winner->variant, at_size, out);
        else
            add_row(results, columns, &gap, out);
    }
    const struct portable portable = portable_at(results, size);
    if (portable.candidates && results_winners(results, size) > 1)
        add_variant(results, columns, size, portable.variant, NULL, out);
}

void compare_csv(struct results *results, struct text *out) {
    struct config columns, fixed;
    compare_columns(results, &columns, &fixed);
    for (size_t c = 0; c < fixed.count; c++)
        config_set(&columns, fixed.settings[c].name, fixed.settings[c].value);
    text_add(out, "kernel,mode,size,device,origin,verified,role,winner_of,winner_origin,");
    for (size_t c = 0; c < columns.count; c++)
        csv_text(columns.settings[c].name, out);
    text_add(out, "status,time_us,gbps,peak_share,loss,tie,close\n");
    for (size_t s = 0; s < results->size_count; s++)
        add_size(results, &columns, s, out);
}
