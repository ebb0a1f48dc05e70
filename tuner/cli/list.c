#include "cli/cli.h"
#include "report/listing.h"
#include "report/summary.h"

static void add_summaries(struct args *args, struct db *db, const struct series *series,
                          size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        struct summary summary = {.series = series[i]};
        summary_fill(db, &summary);
        if (summary.row_count && args->value[FLAG_JSON]) {
            json_array_append_new(list, summary_json(&summary));
        } else if (summary.row_count) {
            text_add(&args->out, args->out.length ? "\n" : "");
            summary_text(&summary, &args->out);
        }
        summary_free(&summary);
    }
    if (args->value[FLAG_JSON])
        json_finish(json_pack("{sO}", "kernels", list), &args->out);
    json_decref(list);
}

static void add_listing(struct args *args, struct db *db, const struct series *series,
                        size_t count) {
    if (args->value[FLAG_JSON])
        json_finish(listing_json(db, series, count), &args->out);
    else if (count)
        listing_text(db, series, count, &args->out);
    else
        console_notice("there are no results yet; tune something with `gridtune run`");
}

static bool run(struct args *args, gt_error *err) {
    const char *name = args->operand_count ? args->operands[0] : NULL;
    struct db *db = NULL;
    struct series_filter filter;
    if (!args_filter(args, &filter, err))
        return false;
    if (!db_open(args->value[FLAG_DB], DB_READ, &db, err)) {
        if (name || err->kind != ERROR_NO_RESULT)
            return false;
        add_listing(args, NULL, NULL, 0); /* no database is an empty one */
        return true;
    }
    struct series *series = NULL;
    db_begin_read(db);
    size_t count = 0;
    const bool found = db_select(db, &filter, &args->arena, &series, &count, err);
    if (found)
        (name ? add_summaries : add_listing)(args, db, series, count);
    const bool ok = db_end(db, err) && found;
    db_close(db);
    return ok;
}

const struct command command_list = {
    .name = "list",
    .operands = "[NAME]",
    .summary = "show what is stored",
    .details = "Lists the stored kernels by device and timing mode; with a name, that kernel's "
               "winners.",
    .most_operands = 1,
    .flags = {FLAG_TYPES, FLAG_OBJECTIVE, FLAG_ORIGIN, FLAG_DB, FLAG_JSON},
    .run = run,
};
