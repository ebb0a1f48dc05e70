#include "cli/ship.h"

#include <stdlib.h>

#include "db/ship.h"

struct shipment {
    struct series *series;
    size_t count;
};

/* Its results under every origin. An index means a GPU of this machine. */
static bool find_device(struct args *args, struct db *db, const struct device **device,
                        gt_error *err) {
    const char *selector = args->value[FLAG_DEVICE];
    struct device *devices = NULL;
    size_t position = 0;
    if (!selector || device_is_index(selector))
        return !selector || find_card(args, selector, device, err);
    const size_t count = db_devices(db, &args->arena, &devices);
    if (!device_match_measured(devices, count, selector, &position, err))
        return false;
    *device = &devices[position];
    return true;
}

/* Without the definition that supersedes them, results would pass for verified. */
static bool add_kernel(struct args *args, struct db *db, const char *name,
                       const struct device *device, struct shipment *shipment, gt_error *err) {
    const bool one_mode = args->value[FLAG_L2] || args->value[FLAG_CHAINED];
    const size_t before = shipment->count;
    struct series_filter filter;
    struct series *all = NULL;
    struct mode mode = {0};
    size_t count = 0;
    if (!args_filter(args, &filter, err) || !args_mode(args, &mode, err))
        return false;
    filter.name = name;
    if (!db_select(db, &filter, &args->arena, &all, &count, err))
        return false;
    for (const struct series *s = all; s < all + count; s++) {
        if ((device && !text_equal(s->device.name, device->name)) ||
            (one_mode && mode_name(s->mode) != mode_name(mode)))
            continue;
        if (s->superseded)
            console_noticef("%s is left out on %s, where its definition is superseded", s->name,
                            s->device.name);
        else
            *PUSH(shipment->series, shipment->count) = *s;
    }
    return !name || shipment->count > before ||
           gt_fail_as(err, ERROR_NO_RESULT, "'%s' has no current results%s%s%s%s", name,
                      device ? " on " : "", device ? device->name : "",
                      one_mode ? " in the timing mode " : "", one_mode ? mode_name(mode) : "");
}

static bool choose(struct args *args, struct db *db, struct shipment *shipment, gt_error *err) {
    const struct device *device = NULL;
    db_begin_read(db);
    bool ok = find_device(args, db, &device, err);
    for (size_t i = 0; ok && i < MAX(args->operand_count, 1); i++)
        ok = add_kernel(args, db, args->operand_count ? args->operands[i] : NULL, device, shipment,
                        err);
    return db_end(db, err) && ok;
}

bool export_database(struct args *args, gt_error *err) {
    struct shipment shipment = {0};
    struct db *copy = NULL;
    if (!args->value[FLAG_OUTPUT])
        return gt_fail(err, "--format db needs a file to write; name it with -o");
    if (args->value[FLAG_N])
        return gt_fail(err, "--format db keeps every size; leave out --n");
    const bool ok = db_open_copy(args->value[FLAG_DB], &copy, err) &&
                    choose(args, copy, &shipment, err) &&
                    db_ship(copy, shipment.series, shipment.count, &args->out, err);
    free(shipment.series);
    db_close(copy);
    return ok;
}
