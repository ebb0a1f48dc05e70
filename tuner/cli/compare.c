#include "report/compare/compare.h"
#include "cli/cli.h"
#include "report/compare/trade.h"

enum style { STYLE_TABLE, STYLE_JSON, STYLE_CSV };
static const char *const style_names[] = {"table", "json", "csv", NULL};

static bool choose_style(const struct args *args, enum style *style, gt_error *err) {
    const char *format = args->value[FLAG_FORMAT];
    const bool json = args->value[FLAG_JSON] || text_equal(format, "json");
    const bool csv = args->value[FLAG_CSV] || text_equal(format, "csv");
    if (format && name_position(style_names, format) < 0)
        return gt_fail_unknown(err, "format", format, style_names);
    *style = json ? STYLE_JSON : csv ? STYLE_CSV : STYLE_TABLE;
    return json + csv + text_equal(format, "table") <= 1 ||
           gt_fail(err, "choose one format: a table, --json or --csv");
}

static bool load(struct args *args, struct db *db, struct mode mode, const struct size *only,
                 struct results *results, struct trade *trade, gt_error *err) {
    const char *name = args->operands[0];
    struct series *all = NULL;
    struct series_filter filter;
    size_t count = 0, rivals = 0;
    if (!args_filter(args, &filter, err) ||
        !db_select(db, &filter, &args->arena, &all, &count, err) ||
        !args_keep_devices(args, all, &count, err))
        return false;
    db_keep_one_objective(db, mode, all, &count);
    struct series *defaults = arena_alloc(&args->arena, count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        if (text_equal(all[i].signature, series_default(all, count, all[i].device.id)->signature))
            defaults[rivals++] = all[i];
    const struct series *like = series_commonest(defaults, rivals, mode);
    if (!like)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "'%s' has no results with %s; it has some with %s (see --l2, --chained)",
                          name, mode_phrase(mode), mode_phrase(all->mode));
    struct contract contract;
    db_contract(db, like->id, &contract);
    const struct size size = only ? contract_size(&contract, *only) : size_1d(0);
    results_load(db, all, count, like, only ? &size : NULL, results);
    count = db_series(db, name, &args->arena, &all);
    if (!args_keep_devices(args, all, &count, err))
        return false;
    trade_load(db, all, count, like, only ? &size : NULL, trade);
    for (size_t s = 0; s < results->size_count; s++)
        if (results_winners(results, s))
            return true;
    return gt_fail_as(err, ERROR_NO_RESULT, "'%s' has no winner at %s; see `gridtune list %s`",
                      name, only ? size_label(size).text : "any size", name);
}

/* CSV has no place for remarks. */
static void note_others(struct results *results) {
    struct text others = {0};
    compare_others(results, &others);
    if (others.length)
        console_noticef("%.*s", (int)others.length - 1, others.data);
    text_free(&others);
}

static json_t *whole_json(struct results *results, const struct trade *trade) {
    json_t *json = compare_json(results);
    json_object_set_new(json, "trade", trade_json(trade));
    return json;
}

static void show(struct results *results, struct trade *trade, enum style style, struct text *out) {
    switch (style) {
    case STYLE_TABLE:
        compare_text(results, out);
        trade_text(trade, out);
        break;
    case STYLE_JSON: json_finish(whole_json(results, trade), out); break;
    case STYLE_CSV:
        compare_csv(results, out);
        note_others(results);
        break;
    }
}

static bool run(struct args *args, gt_error *err) {
    enum style style;
    struct mode mode;
    struct size size;
    struct db *db = NULL;
    struct results results = {0};
    struct trade trade = {0};
    if (!choose_style(args, &style, err) || !args_mode(args, &mode, err) ||
        !args_size(args, &size, err) || !db_open(args->value[FLAG_DB], DB_READ, &db, err))
        return false;
    db_begin_read(db);
    const bool found =
        load(args, db, mode, args->value[FLAG_N] ? &size : NULL, &results, &trade, err);
    if (found)
        show(&results, &trade, style, &args->out);
    const bool ok = db_end(db, err) && found;
    if (!ok)
        text_free(&args->out);
    results_free(&results);
    trade_free(&trade);
    db_close(db);
    return ok;
}

const struct command command_compare = {
    .name = "compare",
    .operands = "NAME",
    .summary = "compare the winners of several devices",
    .details =
        "For each size, shows each device's winner, how much slower that config is than the best "
        "on the other devices, and the config whose worst such loss is least. Only results of one "
        "version of the kernel are compared. If there are several objectives, or energy was "
        "measured, it also shows the trade-off between time and energy.\n\n--device may list "
        "several GPUs, as in H100,H200. --format is table, json or csv.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_N, FLAG_DEVICE, FLAG_L2, FLAG_CHAINED, FLAG_TYPES, FLAG_OBJECTIVE, FLAG_ORIGIN,
              FLAG_DB, FLAG_JSON, FLAG_CSV, FLAG_FORMAT},
    .run = run,
};
