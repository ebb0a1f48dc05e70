/* The choice at each tuned size of each device, as JSON or CSV. */
#include "report/export/export.h"
#include "report/text/csv.h"

static json_t *row_json(const struct lookup *lookup, const struct size_info *size_info) {
    const struct answer answer = lookup_answer(lookup, size_info->tuning.size);
    const struct step *step = answer.pick->trial.plan->steps;
    double onward_loss = 0;
    const struct variant_info *onward = lookup_onward(lookup, size_info, &onward_loss);
    json_t *row = json_object();
    json_add_series(row, &lookup->series);
    json_object_set_new(row, "verified", json_boolean(answer.verified));
    json_object_update_new(
        row, json_pack(
                 "{so so so sb so so so sI sI so so}", "size", json_of_size(size_info->tuning.size),
                 "config", json_of_config(answer.pick->variant->config), "time_us",
                 json_of_number(answer.pick->trial.time_us), "pinned", answer.match == MATCH_PINNED,
                 "grid", json_of_triple(answer.grid), "block", json_of_triple(step->block), "tile",
                 json_of_triple(step->tile), "max_blocks", (json_int_t)step->max_blocks, "shared",
                 (json_int_t)step->shared, "onward_config",
                 json_of_config(onward ? onward->config : NULL), "onward_loss",
                 json_of_loss(onward_loss)));
    return row;
}

bool export_json(struct db *db, struct export *export, struct text *out, gt_error *err) {
    (void)db, (void)err;
    json_t *rows = json_array();
    for (const struct lookup *lookup = export->lookups;
         lookup < export->lookups + export->lookup_count; lookup++)
        for (size_t i = 0; i < lookup->size_info_count; i++)
            json_array_append_new(rows, row_json(lookup, &lookup->size_infos[i]));
    json_finish(
        json_pack("{so so}", "kernel", json_of_text(export->lookups->series.name), "results", rows),
        out);
    return true;
}

static void add_csv_settings(const struct variant_info *variant, const struct config *columns,
                             struct text *out) {
    for (size_t c = 0; c < columns->count; c++) {
        const struct value *value = NULL;
        for (size_t i = 0; i < variant->setting_count; i++)
            if (text_equal(variant->settings[i].name, columns->settings[c].name))
                value = &variant->settings[i].value;
        csv_value(value, out);
    }
}

static void add_csv_row(const struct lookup *lookup, struct size size, const struct config *columns,
                        struct text *out) {
    const struct series *series = &lookup->series;
    const struct answer answer = lookup_answer(lookup, size);
    const struct step *step = answer.pick->trial.plan->steps;
    csv_text(series->name, out);
    csv_text(series->device.name, out);
    text_addf(out, "%s,%s,%s,", origin_names[series->device.origin], mode_name(series->mode),
              (size_rank(size) > 1 ? size_label(size) : label_triple(size.dim)).text);
    add_csv_settings(answer.pick->variant, columns, out);
    text_addf(out, "%.6g,%s,%s,%lld,%s,%s\n", answer.pick->trial.time_us,
              label_triple(answer.grid).text, label_triple(step->block).text,
              (long long)step->shared, answer.verified ? "true" : "false",
              answer.match == MATCH_PINNED ? "true" : "false");
}

bool export_csv(struct db *db, struct export *export, struct text *out, gt_error *err) {
    (void)db, (void)err;
    const struct lookup *end = export->lookups + export->lookup_count;
    struct config columns = {.count = 0};
    for (const struct lookup *lookup = export->lookups; lookup < end; lookup++)
        for (size_t v = 0; v < lookup->variant_count; v++)
            for (size_t i = 0; i < lookup->variants[v].setting_count; i++)
                config_set(&columns, lookup->variants[v].settings[i].name, value_integer(0));
    text_add(out, "kernel,device,origin,mode,size,");
    for (size_t c = 0; c < columns.count; c++)
        csv_text(columns.settings[c].name, out);
    text_add(out, "time_us,grid,block,shared,verified,pinned\n");
    for (const struct lookup *lookup = export->lookups; lookup < end; lookup++)
        for (size_t i = 0; i < lookup->size_info_count; i++)
            add_csv_row(lookup, lookup->size_infos[i].tuning.size, &columns, out);
    return true;
}
