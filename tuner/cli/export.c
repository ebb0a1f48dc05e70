#include "cli/ship.h"
#include "report/export/formats.h"

/* The other devices' results of that signature and timing mode, unless --device names one. The
 * current definition's come first. */
static bool choose_series(struct args *args, struct db *db, struct export *export, gt_error *err) {
    const struct series first = export->lookups->series;
    struct series_filter filter;
    struct series *series = NULL;
    size_t count = 0;
    if (args->value[FLAG_DEVICE] || !export->format->many_devices)
        return true;
    const char *signature = arena_string(&args->arena, first.signature);
    if (!args_filter(args, &filter, err) ||
        !db_select(db, &filter, &args->arena, &series, &count, err))
        return false;
    db_keep_one_objective(db, first.mode, series, &count);
    lookup_free(&export->lookups[--export->lookup_count]);
    for (size_t i = 0; i < 2 * count; i++) {
        const struct series *next = &series[i < count ? i : i - count];
        if (next->superseded != (i >= count) || mode_name(next->mode) != mode_name(first.mode) ||
            (series_has_script(next) && *signature && !text_equal(next->signature, signature)))
            continue;
        gt_error empty = {0};
        if (!lookup_load(db, next, PUSH(export->lookups, export->lookup_count), &empty))
            lookup_free(&export->lookups[--export->lookup_count]);
        error_clear(&empty);
    }
    return !db_has_failed(db) || db_end(db, err);
}

static bool check_operands(const struct args *args, gt_error *err) {
    if (args->operand_count > 1)
        return gt_fail(err, "unexpected '%s'; only --format db takes several kernels",
                       args->operands[1]);
    return args->operand_count || gt_fail(err, "usage: gridtune export NAME; see --help");
}

static bool run(struct args *args, gt_error *err) {
    if (args_want_database(args))
        return export_database(args, err);
    struct export export = {.notice = console_notice};
    struct db *db = NULL;
    const char *format = args->value[FLAG_FORMAT] ? args->value[FLAG_FORMAT]
                         : args->value[FLAG_JSON] ? "json"
                                                  : "cuh";
    bool ok = export_format(format, &export.format, err);
    args->for_every_device = ok && export.format->many_devices;
    ok = ok && check_operands(args, err) && args_size(args, &export.size, err) &&
         open_lookup(args, false, &db, PUSH(export.lookups, export.lookup_count), err) &&
         choose_series(args, db, &export, err) &&
         export.format->write(db, &export, &args->out, err) && db_end(db, err);
    if (!ok && db && db_has_failed(db)) /* that is the real cause */
        db_end(db, err);
    if (!ok)
        text_free(&args->out);
    export_free(&export);
    db_close(db);
    return ok;
}

const struct command command_export = {
    .name = "export",
    .operands = "NAME",
    .summary = "write the winners as a CUDA header, a database or a data file",
    .details = "Writes a kernel's results in the --format given. The default, cuh, is one "
               "self-contained header for nvcc, with the winners and a dispatcher. json and csv "
               "give that dispatcher's table. These three cover every device, unless --device "
               "names one.\n\nt4 holds one device's trials at one size (--n). recording holds them "
               "at all sizes, for `gridtune run --replay`. db is a small database to ship with an "
               "application. It needs -o, and holds the named kernels, or else all kernels.",
    .most_operands = SIZE_MAX,
    .flags = {FLAG_FORMAT, FLAG_OUTPUT, FLAG_DEVICE, FLAG_N, FLAG_L2, FLAG_CHAINED, FLAG_TYPES,
              FLAG_OBJECTIVE, FLAG_DEFINITION, FLAG_ORIGIN, FLAG_DB, FLAG_JSON},
    .run = run,
};
