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
        *name = find_card(args, &local, err) ? local->name : NULL;
        return local;
    }
    const size_t count = db_devices(db, &args->arena, &devices);
    *name = device_match(devices, count, selector, &found, err) ? devices[found].name : NULL;
    return *name;
}

static bool forget(struct args *args, struct db *db, struct forget_filter *filter, gt_error *err) {
    db_begin_write(db);
    const bool named = find_device(args, db, &filter->device_name, err);
    const size_t count = named ? db_forget(db, filter) : 0;
    if (named && !count && (filter->device_name || filter->mode || filter->size.dim[0]))
        error_set(err, ERROR_NO_RESULT, "no results for '%s' match those options", filter->name);
    else if (named && !count)
        db_fail_unknown(db, filter->name, err);
    if (!db_end(db, err) || !count)
        return false;
    text_addf(&args->out, "Deleted the results of %s for %zu tuned size%s\n", filter->name, count,
              count == 1 ? "" : "s");
    return true;
}

static bool run(struct args *args, gt_error *err) {
    struct forget_filter filter = {.name = args->operands[0]};
    struct mode mode;
    struct db *db = NULL;
    if (!args_mode(args, &mode, err) || !args_size(args, &filter.size, err))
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
    .details = "Deletes a kernel's trials, winners, code and pins, of every definition: on all "
               "devices, at\nall sizes and in all timing modes, unless the options narrow that.",
    .least_operands = 1,
    .most_operands = 1,
    .flags = {FLAG_DEVICE, FLAG_N, FLAG_L2, FLAG_CHAINED, FLAG_DB},
    .run = run,
};
