/* Narrows stored results by the shared options. */
#include <string.h>

#include "cli/cli.h"

static bool name_device(struct args *args, const char *selector, const struct device *devices,
                        size_t count, const char **name, gt_error *err) {
    const struct device *local = NULL;
    size_t found = 0;
    if (device_is_index(selector) && !find_card(args, selector, &local, err))
        return false;
    if (!device_match(devices, count, local ? local->name : selector, &found, err))
        return false;
    *name = devices[found].name;
    return !local || text_equal(*name, local->name) ||
           gt_fail_as(err, ERROR_NO_RESULT, "GPU %s, %s, has no such results", selector,
                      local->name);
}

bool args_keep_devices(struct args *args, struct series *series, size_t *count, gt_error *err) {
    if (!args->value[FLAG_DEVICE] || !strcasecmp(args->value[FLAG_DEVICE], "all"))
        return true;
    struct device *devices = arena_alloc(&args->arena, *count, sizeof *devices);
    bool *wanted = arena_alloc(&args->arena, *count, sizeof *wanted);
    for (size_t i = 0; i < *count; i++)
        devices[i] = series[i].device;
    for (char *rest = arena_string(&args->arena, args->value[FLAG_DEVICE]); rest;) {
        const char *selector = strsep(&rest, ","), *name = NULL;
        if (!name_device(args, selector + strspn(selector, " "), devices, *count, &name, err))
            return false;
        for (size_t i = 0; i < *count; i++)
            wanted[i] |= text_equal(devices[i].name, name);
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (wanted[i])
            series[kept++] = series[i];
    *count = kept;
    return true;
}

bool args_keep_mode(const struct args *args, struct series *series, size_t *count, gt_error *err) {
    struct mode mode;
    size_t kept = 0;
    if (!args_mode(args, &mode, err))
        return false;
    if (!args->value[FLAG_L2] && !args->value[FLAG_CHAINED])
        return true;
    for (size_t i = 0; i < *count; i++)
        if (mode_name(series[i].mode) == mode_name(mode))
            series[kept++] = series[i];
    if (*count && !kept)
        return gt_fail_as(err, ERROR_NO_RESULT,
                          "there are no such results with %s, but some with %s", mode_phrase(mode),
                          mode_phrase(series->mode));
    *count = kept;
    return true;
}

bool args_select(struct args *args, struct db *db, struct series **series, size_t *count,
                 gt_error *err) {
    struct series_filter filter;
    return args_filter(args, &filter, err) &&
           db_select(db, &filter, &args->arena, series, count, err) &&
           args_keep_devices(args, *series, count, err) &&
           args_keep_mode(args, *series, count, err);
}
