/* Finds the series that should answer for a device, and loads its chart. */
#include <stdlib.h>
#include <string.h>

#include "db/lookup.h"
#include "db/statement.h"

enum purpose { PURPOSE_WINNER, PURPOSE_ONWARD, PURPOSE_NARROWER, PURPOSE_PINNED };
static const char *const purposes[] = {"winner", "onward", "narrower", "pinned", NULL};

static void read_pick(struct db *db, struct rows *rows, struct chart *chart, struct pick *pick) {
    pick->config = arena_string(&chart->arena, rows_text(rows));
    pick->width = (int)rows_int(rows);
    pick->trial = rows_trial(rows, &chart->arena);
    for (pick->slot = 0; pick->slot < chart->variant_count; pick->slot++) {
        const struct pick *known = chart->variants[pick->slot];
        if (known->variant_id == pick->variant_id) {
            pick->failed_elsewhere = known->failed_elsewhere;
            pick->settings = known->settings;
            pick->setting_count = known->setting_count;
            return;
        }
    }
    pick->failed_elsewhere = RUN(db, "has_failed", INT(chart->series.id), INT(pick->variant_id));
    struct config config;
    db_config(db, pick->config, &chart->arena, &config);
    pick->setting_count = config.count;
    pick->settings =
        arena_own(&chart->arena, mem_copy(config.settings, config.count * sizeof *config.settings));
    *PUSH(chart->variants, chart->variant_count) =
        arena_own(&chart->arena, mem_copy(pick, sizeof *pick));
}

static void read_picks(struct db *db, struct chart *chart, struct station *station) {
    for (struct rows rows = SELECT(db, "picks", INT(station->tuning.id), INT(chart->series.id));
         rows_next(&rows);) {
        const enum purpose purpose = (enum purpose)rows_enum(&rows, purposes);
        struct pick pick = {.variant_id = rows_int(&rows)};
        pick.loss = rows_real(&rows);
        const struct size pinned_size = rows_size(&rows);
        read_pick(db, &rows, chart, &pick);
        if (purpose == PURPOSE_NARROWER)
            *PUSH(station->narrower, station->narrower_count) = pick;
        else if (pinned_size.dim[0])
            *PUSH(chart->pins, chart->pin_count) = (struct pin){pinned_size, pick, station};
        else
            *(purpose == PURPOSE_WINNER   ? &station->winner
              : purpose == PURPOSE_ONWARD ? &station->onward
                                          : &station->pinned) = pick;
    }
    arena_own(&chart->arena, station->narrower);
}

static const int64_t *read_counts(struct chart *chart, const char *json) {
    int64_t *counts = arena_alloc(&chart->arena, chart->argument_count, sizeof *counts);
    char *end = (char *)json;
    for (size_t i = 0; i < chart->argument_count && *end; i++)
        counts[i] = strtoll(end + 1, &end, 10);
    return counts;
}

bool chart_load(struct db *db, const struct series *series, struct chart *chart, gt_error *err) {
    chart->series = *series;
    chart->argument_count = db_arguments(db, series, &chart->arena, &chart->arguments);
    struct tuning *tunings = NULL;
    const size_t count = db_tunings(db, series->id, &chart->arena, &tunings);
    chart->stations = arena_alloc(&chart->arena, count, sizeof *chart->stations);
    chart->linear = true;
    for (size_t i = 0; i < count; i++) {
        struct station *station = &chart->stations[chart->station_count];
        const size_t pins_before = chart->pin_count;
        *station = (struct station){tunings[i], size_elements(tunings[i].size),
                                    .counts = read_counts(chart, tunings[i].counts)};
        read_picks(db, chart, station);
        if (!station->winner.variant_id || size_elements(tunings[i].size) == 0) {
            chart->pin_count = pins_before;
            continue;
        }
        chart->station_count++;
        chart->linear &= size_rank(kind_size(series->kind, tunings[i].size)) == 1;
    }
    return chart->station_count > 0 || db_fail_unknown(db, series->name, err);
}

void chart_free(struct chart *chart) {
    free(chart->pins);
    free(chart->variants);
    arena_free(&chart->arena);
    *chart = (struct chart){0};
}

static bool has_winner(struct db *db, const struct series *series) {
    return RUN(db, "has_winner", INT(series->id));
}

static struct label list_modes(unsigned modes) {
    struct label list = {""};
    for (unsigned m = 0; m < 4; m++)
        if (modes >> m & 1)
            list = label_format("%s%s%s", list.text, *list.text ? ", " : "",
                                mode_name((struct mode){m & 1, m & 2}));
    return list;
}

/* Keeps those that can answer the request, in their order. */
static bool keep_eligible(struct db *db, const struct chart_request *request, struct series *series,
                          size_t *count, gt_error *err) {
    unsigned other_modes = 0;
    size_t kept = 0, codeless = 0;
    for (size_t i = 0; i < *count; i++) {
        const char *mode = mode_name(series[i].mode);
        if (!has_winner(db, &series[i]))
            continue;
        if (mode != mode_name(request->mode))
            other_modes |= 1 << (series[i].mode.warm + 2 * series[i].mode.chained);
        else if (request->needs_code && !series[i].has_code)
            codeless++;
        else
            series[kept++] = series[i];
    }
    if (!kept && codeless)
        error_set(err, ERROR_NO_RESULT,
                  "the results for '%s' came from a file and have no code; "
                  "tune it from a script",
                  request->name);
    else if (!kept && other_modes)
        error_set(err, ERROR_NO_RESULT, "'%s' has no results in the timing mode %s, only in %s",
                  request->name, mode_name(request->mode), list_modes(other_modes).text);
    else if (!kept)
        db_fail_unknown(db, request->name, err);
    *count = kept;
    return kept > 0;
}

static const struct series *most_similar(const struct series *series, size_t count,
                                         const struct device *device, bool *borrowed) {
    const struct series *best = series;
    double least = 1e9;
    for (size_t i = 0; i < count; i++) {
        const struct device *source = &series[i].device;
        const bool own = source->origin == ORIGIN_MEASURED && device_same_model(source, device);
        /* Results that cannot be launched are the last resort. */
        const double distance = own ? -1
                                    : device_distance(source, device) +
                                          100 * !(series[i].verified && series[i].has_code);
        if (distance < least) {
            least = distance;
            best = &series[i];
        }
    }
    *borrowed = least >= 0;
    return best;
}

/* A name may also be that of a device on which only other kernels were tuned. */
static bool find_named(struct db *db, const struct series *series, size_t count, const char *name,
                       struct chart *chart, const struct series **found, struct device *target,
                       gt_error *err) {
    struct device *devices = arena_alloc(&chart->arena, count, sizeof *devices);
    for (size_t i = 0; i < count; i++)
        devices[i] = series[i].device;
    size_t position = 0;
    if (device_match(devices, count, name, &position, err)) {
        *found = &series[position];
        return true;
    }
    count = err->kind == ERROR_NO_RESULT ? db_devices(db, &chart->arena, &devices) : 0;
    if (!count || !device_match(devices, count, name, &position, err))
        return false;
    error_clear(err);
    *target = devices[position];
    return true;
}

static void refit(struct pick *pick, int sm_count) {
    plan_fit(&pick->trial.plan, (int64_t)pick->trial.blocks_per_sm * sm_count);
}

/* A pin is the owner's choice for that GPU, and grids that fill a card must fill this one. */
static void adapt(struct chart *chart, const struct device *target) {
    chart->pin_count = 0;
    for (size_t i = 0; i < chart->station_count; i++) {
        struct station *station = &chart->stations[i];
        station->pinned = (struct pick){0};
        refit(&station->winner, target->sm_count);
        refit(&station->onward, target->sm_count);
        for (size_t n = 0; n < station->narrower_count; n++)
            refit(&station->narrower[n], target->sm_count);
    }
}

bool chart_find(struct db *db, const struct chart_request *request, struct chart *chart,
                gt_error *err) {
    struct series *series = NULL;
    size_t count = db_series(db, request->name, &chart->arena, &series);
    if (!keep_eligible(db, request, series, &count, err))
        return false;
    struct device target = request->device ? *request->device : (struct device){0};
    const struct series *found = series;
    if (!request->device && request->device_name &&
        !find_named(db, series, count, request->device_name, chart, &found, &target, err))
        return false;
    if (target.name)
        found = most_similar(series, count, &target, &chart->borrowed);
    if (!chart_load(db, found, chart, err))
        return false;
    if (chart->borrowed)
        adapt(chart, &target);
    return true;
}
