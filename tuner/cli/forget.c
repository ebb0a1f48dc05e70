#include "cli/cli.h"
#include "db/edit.h"

static bool find_device(struct args *args, struct db *db, const char **name, gt_error *err) {
    const char *selector = args->value[FLAG_DEVICE];
    const struct device *local = NULL;
    struct device *devices = NULL;
    size_t found = 0;
    if (!selector)
        return true;
    if (device_is_index(selector)) {
        *name = find_card(args, selector, &local, err) ? local->name : NULL;
        return local;
    }
    size_t count = 0;
    for (size_t i = 0, all = db_devices(db, &args->arena, &devices); i < all; i++)
        if (!args->value[FLAG_ORIGIN] ||
            text_equal(args->value[FLAG_ORIGIN], origin_names[devices[i].origin]))
            devices[count++] = devices[i];
    *name = device_match(devices, count, selector, &found, err) ? devices[found].name : NULL;
    return *name;
}

static void describe(const char *name, const size_t *counts, size_t total, struct text *out) {
    struct text origins = {0};
    for (int origin = 0; origin_names[origin]; origin++)
        if (counts[origin] && counts[origin] < total)
            text_join(&origins, ", ",
                      label_format("%zu %s", counts[origin], origin_names[origin]).text);
    text_addf(out, "Deleted the results of %s for %zu tuned size%s%s%s\n", name, total,
              total == 1 ? "" : "s", origins.length ? ": " : "", text_view(&origins));
    text_free(&origins);
}

static bool forget(struct args *args, struct db *db, struct forget_filter *filter, gt_error *err) {
    const struct series_filter *series = &filter->series;
    size_t counts[ORIGIN_IMPORTED + 1] = {0};
    db_begin_write(db);
    const bool ok =
        find_device(args, db, &filter->device_name, err) && db_forget(db, filter, counts, err);
    const size_t total =
        ok ? counts[ORIGIN_MEASURED] + counts[ORIGIN_REPLAYED] + counts[ORIGIN_IMPORTED] : 0;
    if (ok && !total &&
        (filter->device_name || filter->mode || filter->size.dim[0] || series->types ||
         series->origin || series->objective))
        error_set(err, ERROR_NO_RESULT, "no results for '%s' match those options", series->name);
    else if (ok && !total)
        db_fail_unknown(db, series->name, err);
    if (!db_end(db, err) || !total)
        return false;
    if (args->value[FLAG_JSON])
        json_finish(json_pack("{so sI}", "kernel", json_of_text(series->name), "deleted",
                              (json_int_t)total),
                    &args->out);
    else
        describe(series->name, counts, total, &args->out);
    return true;
}

static bool run(struct args *args, gt_error *err) {
    struct forget_filter filter = {0};
    struct mode mode;
    struct db *db = NULL;
    if (!args_filter(args, &filter.series, err) || !args_mode(args, &mode, err) ||
        !args_size(args, &filter.size, err))
        return false;
    if (args->value[FLAG_N] && !size_elements(filter.size))
        return gt_fail(err, "--n must be at least 1");
    if (args->value[FLAG_L2] || args->value[FLAG_CHAINED])
        filter.mode = mode_name(mode);
    const bool ok =
        db_open(args->value[FLAG_DB], DB_EDIT, &db, err) && forget(args, db, &filter, err);
    db_close(db);
    return ok;
}

const struct command command_forget = {
    .name = "forget",
    .operands = "NAME",
    .summary = "delete a kernel's results",
    .details = "Deletes the trials, winners, code and pins of every version of a kernel. It covers "
               "all devices, sizes, timing modes and objectives, unless the options narrow that.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_DEVICE, FLAG_N, FLAG_L2, FLAG_CHAINED, FLAG_TYPES, FLAG_OBJECTIVE, FLAG_ORIGIN,
              FLAG_DB, FLAG_JSON},
    .run = run,
};
