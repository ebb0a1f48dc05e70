#include "cli/cli.h"
#include "report/listing.h"
#include "report/summary.h"

static struct size size_in(struct db *db, const struct series *series, struct size size) {
    struct contract contract;
    db_contract(db, series->id, &contract);
    return contract_size(&contract, size);
}

static bool keep_size(struct args *args, struct db *db, struct size size, struct series *series,
                      size_t *count, gt_error *err) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        const struct size wanted = size_in(db, &series[i], size);
        struct tuning *tunings = NULL;
        bool has = false;
        for (size_t t = db_tunings(db, series[i].id, &args->arena, &tunings); t-- > 0;)
            has |= size_equal(tunings[t].size, wanted);
        if (has)
            series[kept++] = series[i];
    }
    *count = kept;
    return kept || gt_fail_as(err, ERROR_NO_RESULT,
                              "there are no such results at size %s; `gridtune query` answers for "
                              "sizes that were not tuned",
                              size_label(size).text);
}

static void add_summaries(struct args *args, struct db *db, const struct series *series,
                          size_t count, struct size size) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        struct summary summary = {.series = series[i]};
        if (args->value[FLAG_N])
            summary.only = size_in(db, &series[i], size);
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
    struct size size = {{0}};
    if (!args_filter(args, &(struct series_filter){0}, err) ||
        !args_mode(args, &(struct mode){0}, err) || !args_size(args, &size, err))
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
    const bool found = args_select(args, db, &series, &count, err) &&
                       (!args->value[FLAG_N] || keep_size(args, db, size, series, &count, err));
    if (found && name)
        add_summaries(args, db, series, count, size);
    else if (found)
        add_listing(args, db, series, count);
    const bool ok = db_end(db, err) && found;
    db_close(db);
    return ok;
}

const struct command command_list = {
    .name = "list",
    .operands = "[NAME]",
    .summary = "list the stored kernels, or one kernel's winners",
    .details =
        "Lists the stored kernels by device and timing mode. Given a name, it lists that kernel's "
        "winners. It covers all devices, sizes and timing modes, unless the options narrow that.",
    .most_operands = 1,
    .flags = {FLAG_N, FLAG_DEVICE, FLAG_L2, FLAG_CHAINED, FLAG_TYPES, FLAG_OBJECTIVE, FLAG_ORIGIN,
              FLAG_DEFINITION, FLAG_DB, FLAG_JSON},
    .run = run,
};
