#include "report/results.h"

#include <stdlib.h>
#include <string.h>

#include "generate/generator.h"
#include "report/values.h"

static bool same_mode(struct mode a, struct mode b) {
    return a.warm == b.warm && a.chained == b.chained;
}

bool series_streams(const struct series *series) {
    const struct generator *generator = generator_named(series->kind);
    return generator && generator->streams;
}

bool series_comparable(const struct series *a, const struct series *b) {
    return a->kernel_id == b->kernel_id && same_mode(a->mode, b->mode) &&
           text_equal(a->objective, b->objective);
}

const struct series *series_commonest(const struct series *all, size_t count, struct mode mode) {
    const struct series *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t devices = 0;
        for (size_t j = 0; j < count && same_mode(all[i].mode, mode); j++)
            devices += series_comparable(&all[i], &all[j]);
        if (devices > most) {
            most = devices;
            best = &all[i];
        }
    }
    return best;
}

struct label series_definition(const struct series *series) {
    return label_format("%.8s", series->definition);
}

/* By nothing that depends on the order in which results were stored or merged. */
static int device_order(const void *a, const void *b) {
    const struct device *x = &((const struct series *)a)->device;
    const struct device *y = &((const struct series *)b)->device;
    const int orders[] = {strcmp(x->name, y->name), ORDER(x->origin, y->origin),
                          ORDER(x->arch, y->arch), ORDER(x->sm_count, y->sm_count)};
    for (size_t i = 0; i < LENGTH(orders); i++)
        if (orders[i])
            return orders[i];
    return ORDER(x->memory_bytes, y->memory_bytes);
}

/* Such results are for other calls, not of another definition. */
static bool is_other_signature(const struct series *a, const struct series *b) {
    return series_has_script(a) && series_has_script(b) &&
           !text_equal(a->signature, b->signature) &&
           (a->device.id == b->device.id || text_equal(a->lineage, b->lineage));
}

static void choose_series(struct results *results, const struct series *all, size_t count,
                          const struct series *like) {
    for (size_t i = 0; i < count; i++)
        if (series_comparable(&all[i], like))
            *PUSH(results->series, results->device_count) = all[i];
        else if (text_equal(all[i].name, like->name) && same_mode(all[i].mode, like->mode) &&
                 all[i].kernel_id != like->kernel_id && !is_other_signature(&all[i], like))
            *PUSH(results->others, results->other_count) = all[i];
    mem_sort(results->series, results->device_count, sizeof *all, device_order);
    mem_sort(results->others, results->other_count, sizeof *all, device_order);
}

struct tunings {
    struct tuning *items;
    size_t count;
};

static struct tunings load_tunings(struct results *results, size_t device,
                                   const struct size *only) {
    struct tunings tunings = {0};
    tunings.count =
        db_tunings(results->db, results->series[device].id, &results->arena, &tunings.items);
    for (size_t i = 0; i < tunings.count; i++)
        *PUSH(results->sizes, results->size_count) = only ? *only : tunings.items[i].size;
    return tunings;
}

static void load_size_results(struct results *results, struct tunings tunings, struct size size,
                              struct size_results *at_size) {
    for (size_t i = tunings.count; i-- > 0;) /* of one size's layouts, the script's is first */
        if (size_equal(tunings.items[i].size, size))
            at_size->tuning = &tunings.items[i];
    if (!at_size->tuning)
        return;
    at_size->measurement_count =
        db_measurements(results->db, at_size->tuning->id, results->variants, results->variant_count,
                        &results->arena, &at_size->measurements);
    for (size_t i = 0; i < at_size->measurement_count; i++)
        if (results->variants[at_size->measurements[i].variant].id == at_size->tuning->winner_id &&
            measurement_passed(&at_size->measurements[i]))
            at_size->winner = &at_size->measurements[i];
}

void results_load(struct db *db, const struct series *all, size_t count, const struct series *like,
                  const struct size *only, struct results *results) {
    struct arena *arena = &results->arena;
    results->db = db;
    choose_series(results, all, count, like);
    results->variant_count = db_variants(db, like, arena, &results->variants);
    results->settings = arena_alloc(arena, results->variant_count, sizeof *results->settings);
    const size_t devices = results->device_count;
    struct tunings *tunings = arena_alloc(arena, devices, sizeof *tunings);
    for (size_t d = 0; d < devices; d++)
        tunings[d] = load_tunings(results, d, only);
    results->size_count = sizes_sort(results->sizes, results->size_count);
    results->size_results =
        arena_alloc(arena, results->size_count * devices, sizeof *results->size_results);
    for (size_t i = 0; i < results->size_count * devices; i++) {
        results->size_results[i].series = &results->series[i % devices];
        load_size_results(results, tunings[i % devices], results->sizes[i / devices],
                          &results->size_results[i]);
    }
}

void results_free(struct results *results) {
    free(results->series);
    free(results->others);
    free(results->sizes);
    arena_free(&results->arena);
    *results = (struct results){0};
}

size_t results_winners(const struct results *results, size_t size) {
    size_t count = 0;
    for (size_t d = 0; d < results->device_count; d++)
        count += results_at(results, size, d)->winner != NULL;
    return count;
}

struct settings results_settings(struct results *results, size_t variant) {
    struct settings *settings = &results->settings[variant];
    if (!settings->items) {
        struct config config;
        db_config(results->db, results->variants[variant].config, &results->arena, &config);
        /* Names that configs share stay in the cache, where a copy for each would not. */
        for (size_t i = 0; i < MIN(config.count, results->latest.count); i++)
            if (text_equal(config.settings[i].name, results->latest.items[i].name))
                config.settings[i].name = results->latest.items[i].name;
        settings->count = config.count;
        settings->items = arena_own(
            &results->arena, mem_copy(config.settings, config.count * sizeof *config.settings));
        results->latest = *settings;
    }
    return *settings;
}

const struct value *settings_seek(struct settings settings, const char *name, size_t *place) {
    for (size_t i = 0; i < settings.count; i++, ++*place) {
        *place = *place < settings.count ? *place : 0;
        if (text_equal(settings.items[*place].name, name))
            return &settings.items[*place].value;
    }
    return NULL;
}

const struct value *settings_find(struct settings settings, const char *name) {
    return settings_seek(settings, name, &(size_t){0});
}

const struct value *results_value(struct results *results, const struct measurement *measurement,
                                  const char *name) {
    return settings_find(results_settings(results, measurement->variant), name);
}

const char *results_spell(struct results *results, const struct value *value) {
    if (!value || value->kind == VALUE_TEXT)
        return value ? value->text : "-";
    struct text spelled = {0};
    value_spell(value, &spelled);
    return arena_own(&results->arena, text_take(&spelled));
}

const char *results_config_label(struct results *results, size_t variant) {
    const struct settings settings = results_settings(results, variant);
    struct text label = {0};
    add_settings(settings.items, settings.count, &label);
    return arena_own(&results->arena, text_take(&label));
}

const char *results_device_label(struct results *results, const struct series *series) {
    const enum origin origin = series->device.origin;
    struct text notes = {0};
    if (origin != ORIGIN_MEASURED)
        text_add(&notes, origin_names[origin]);
    if (!series->verified)
        text_join(&notes, ", ", series->superseded ? "superseded" : "unverified");
    char *label = notes.length ? text_format("%s [%s]", series->device.name, notes.data)
                               : mem_string(series->device.name);
    text_free(&notes);
    return arena_own(&results->arena, label);
}

static int variant_order(const void *key, const void *item) {
    return ORDER(*(const size_t *)key, (size_t)((const struct measurement *)item)->variant);
}

const struct measurement *measurement_find(const struct size_results *at_size, size_t variant) {
    if (!at_size->measurement_count)
        return NULL;
    return bsearch(&variant, at_size->measurements, at_size->measurement_count,
                   sizeof *at_size->measurements, variant_order);
}

double measurement_gbps(const struct size_results *at_size, const struct measurement *measurement) {
    return measurement && measurement->time_us > 0
               ? tuning_gbps(at_size->tuning, measurement->time_us)
               : 0;
}

double measurement_peak_share(const struct size_results *at_size,
                              const struct measurement *measurement) {
    return peak_share(&at_size->series->device, measurement_gbps(at_size, measurement));
}
