/* Finds the series that should answer a request: its device, its signature, and whose results. */
#include <stdlib.h>

#include "db/lookup.h"

/* The series of the name that have a winner, the most trusted first. */
struct shelf {
    struct series *all;
    size_t count;
    const struct lookup_request *request;
};

/* Its lineage serves only the types that it does not have itself. */
static void prefer_definition(const char *definition, struct series *series, size_t *count) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (text_equal(series[i].definition, definition))
            series[kept++] = series[i];
    *count = kept ? kept : *count;
}

static bool fill_shelf(struct db *db, struct shelf *shelf, struct arena *arena, gt_error *err) {
    size_t count = 0;
    if (!db_select(db, &shelf->request->filter, arena, &shelf->all, &count, err))
        return false;
    prefer_definition(shelf->request->filter.definition, shelf->all, &count);
    for (size_t i = 0; i < count; i++)
        if (db_has_winner(db, shelf->all[i].id))
            shelf->all[shelf->count++] = shelf->all[i];
    db_keep_one_objective(db, shelf->request->mode, shelf->all, &shelf->count);
    return shelf->count || db_fail_unknown(db, shelf->request->filter.name, err);
}

static bool in_mode(const struct shelf *shelf, const struct series *series) {
    return mode_name(series->mode) == mode_name(shelf->request->mode);
}

static bool is_eligible(const struct shelf *shelf, const struct series *series) {
    return in_mode(shelf, series) && (series->has_code || !shelf->request->needs_code);
}

static bool is_default(const struct shelf *shelf, const struct series *series) {
    return text_equal(series->signature,
                      series_default(shelf->all, shelf->count, series->device.id)->signature);
}

/* Says why none of `signature` will do; NULL stands for any. */
static bool fail_ineligible(const struct shelf *shelf, const char *signature, gt_error *err) {
    const char *name = shelf->request->filter.name;
    struct text modes = {0};
    const struct series *in_this_mode = NULL;
    for (const struct series *s = shelf->all; s < shelf->all + shelf->count; s++) {
        if (signature ? !text_equal(s->signature, signature) : !is_default(shelf, s))
            continue;
        char *listed = text_format("%s,", text_view(&modes)),
             *item = text_format("%s,", mode_name(s->mode));
        if (!strstr(listed, item))
            text_join(&modes, ", ", mode_name(s->mode));
        free(listed);
        free(item);
        in_this_mode = !in_this_mode && in_mode(shelf, s) ? s : in_this_mode;
    }
    if (!in_this_mode)
        error_set(err, ERROR_NO_RESULT, "'%s' has no results in the timing mode %s, only in %s",
                  name, mode_name(shelf->request->mode), text_view(&modes));
    else if (in_this_mode->has_code)
        error_set(err, ERROR_NO_RESULT,
                  "the results for '%s' on %s are of a superseded definition; run its script", name,
                  in_this_mode->device.name);
    else
        error_set(err, ERROR_NO_RESULT,
                  "the results for '%s' came from a file and have no code; tune it from a script",
                  name);
    text_free(&modes);
    return false;
}

static bool find_latest(const struct shelf *shelf, const struct series **found, gt_error *err) {
    for (const struct series *s = shelf->all; s < shelf->all + shelf->count; s++)
        if (is_eligible(shelf, s) && is_default(shelf, s) &&
            (!*found || ((*found)->superseded && !s->superseded && series_is_launchable(s))))
            *found = s;
    return *found || fail_ineligible(shelf, NULL, err);
}

/* A name may also be that of a device with no such results, which is then the `target`. */
static bool find_named(struct db *db, const struct shelf *shelf, struct arena *arena,
                       const struct series **found, struct device *target, gt_error *err) {
    const char *name = shelf->request->device_name;
    struct device *devices = arena_alloc(arena, shelf->count, sizeof *devices);
    const struct series **owners = arena_alloc(arena, shelf->count, sizeof(struct series *));
    size_t count = 0, position = 0;
    for (const struct series *s = shelf->all; s < shelf->all + shelf->count; s++)
        if (is_eligible(shelf, s) && is_default(shelf, s)) {
            owners[count] = s;
            devices[count++] = s->device;
        }
    if (!count)
        return fail_ineligible(shelf, NULL, err);
    if (device_match_measured(devices, count, name, &position, err))
        return (*found = owners[position]);
    count = err->kind == ERROR_NO_RESULT ? db_devices(db, arena, &devices) : 0;
    if (!count || !device_match_measured(devices, count, name, &position, err))
        return false;
    error_clear(err);
    *target = devices[position];
    return true;
}

struct offer {
    const struct series *series;
    double cost;
};

static int cheapest_first(const void *a, const void *b) {
    const struct offer *x = a, *y = b;
    return x->cost != y->cost ? ORDER(x->cost, y->cost) : ORDER(x->series, y->series);
}

/* The current definition comes before the GPU's own results for an older one, which still run where
 * that cannot. Results that cannot be launched are the last resort. */
static bool find_for(const struct shelf *shelf, const struct device *gpu, struct arena *arena,
                     const struct series **found, gt_error *err) {
    int64_t own_id = 0;
    for (size_t i = 0; i < shelf->count; i++)
        own_id = device_is_own(&shelf->all[i].device, gpu) ? shelf->all[i].device.id : own_id;
    const char *signature = series_default(shelf->all, shelf->count, own_id)->signature;
    struct offer *offers = arena_alloc(arena, shelf->count, sizeof *offers);
    size_t count = 0;
    for (const struct series *s = shelf->all; s < shelf->all + shelf->count; s++) {
        const bool own = s->device.id == own_id, stale = own ? s->superseded : s->outdated;
        if (is_eligible(shelf, s) && (own || !s->superseded) &&
            (text_equal(s->signature, signature) || !series_has_script(s)))
            offers[count++] = (struct offer){s, borrowing_cost(&s->device, gpu) + 1e4 * stale +
                                                    2e4 * !series_is_launchable(s)};
    }
    mem_sort(offers, count, sizeof *offers, cheapest_first);
    *found =
        shelf->request->passed_over < count ? offers[shelf->request->passed_over].series : NULL;
    if (!*found)
        fail_ineligible(shelf, signature, err);
    return *found;
}

static int64_t measured_id(struct db *db, const struct device *gpu, struct arena *arena) {
    struct device *devices = NULL;
    for (size_t i = db_devices(db, arena, &devices); i-- > 0;)
        if (device_is_own(&devices[i], gpu))
            return devices[i].id;
    return 0;
}

bool lookup_find(struct db *db, const struct lookup_request *request, struct lookup *lookup,
                 gt_error *err) {
    struct shelf shelf = {.request = request};
    struct device target = request->device ? *request->device : (struct device){0};
    const struct series *found = NULL;
    if (!fill_shelf(db, &shelf, &lookup->arena, err) ||
        (!target.name &&
         !(request->device_name ? find_named(db, &shelf, &lookup->arena, &found, &target, err)
                                : find_latest(&shelf, &found, err))) ||
        (!found && !find_for(&shelf, &target, &lookup->arena, &found, err)))
        return false;
    const bool borrowed = target.name && !device_is_own(&found->device, &target);
    lookup->borrower_id = borrowed ? measured_id(db, &target, &lookup->arena) : 0;
    if (!lookup_load(db, found, lookup, err))
        return false;
    if (borrowed) {
        lookup->host = (struct host){.borrowed = true,
                                     .unpinned = true,
                                     .foreign = !device_same_model(&found->device, &target)};
        lookup->sm_count = target.sm_count;
        lookup->series.verified &= !found->outdated;
    }
    return true;
}
