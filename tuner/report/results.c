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

static void choose_series(struct survey *survey, const struct series *all, size_t count,
                          const struct series *like) {
    for (size_t i = 0; i < count; i++)
        if (series_comparable(&all[i], like))
            *PUSH(survey->series, survey->device_count) = all[i];
        else if (text_equal(all[i].name, like->name) && same_mode(all[i].mode, like->mode) &&
                 all[i].kernel_id != like->kernel_id && !is_other_signature(&all[i], like))
            *PUSH(survey->others, survey->other_count) = all[i];
    mem_sort(survey->series, survey->device_count, sizeof *all, device_order);
    mem_sort(survey->others, survey->other_count, sizeof *all, device_order);
}

struct tunings {
    struct tuning *items;
    size_t count;
};

static struct tunings load_tunings(struct survey *survey, size_t device, const struct size *only) {
    struct tunings tunings = {0};
    tunings.count =
        db_tunings(survey->db, survey->series[device].id, &survey->arena, &tunings.items);
    for (size_t i = 0; i < tunings.count; i++)
        *PUSH(survey->sizes, survey->size_count) = only ? *only : tunings.items[i].size;
    return tunings;
}

static void load_site(struct survey *survey, struct tunings tunings, struct size size,
                      struct site *site) {
    for (size_t i = tunings.count; i-- > 0;) /* of one size's layouts, the script's is first */
        if (size_equal(tunings.items[i].size, size))
            site->tuning = &tunings.items[i];
    if (!site->tuning)
        return;
    site->reading_count = db_readings(survey->db, site->tuning->id, survey->variants,
                                      survey->variant_count, &survey->arena, &site->readings);
    for (size_t i = 0; i < site->reading_count; i++)
        if (survey->variants[site->readings[i].variant].id == site->tuning->winner_id &&
            reading_passed(&site->readings[i]))
            site->winner = &site->readings[i];
}

void survey_load(struct db *db, const struct series *all, size_t count, const struct series *like,
                 const struct size *only, struct survey *survey) {
    struct arena *arena = &survey->arena;
    survey->db = db;
    choose_series(survey, all, count, like);
    survey->variant_count = db_variants(db, like, arena, &survey->variants);
    survey->settings = arena_alloc(arena, survey->variant_count, sizeof *survey->settings);
    const size_t devices = survey->device_count;
    struct tunings *tunings = arena_alloc(arena, devices, sizeof *tunings);
    for (size_t d = 0; d < devices; d++)
        tunings[d] = load_tunings(survey, d, only);
    survey->size_count = sizes_sort(survey->sizes, survey->size_count);
    survey->sites = arena_alloc(arena, survey->size_count * devices, sizeof *survey->sites);
    for (size_t i = 0; i < survey->size_count * devices; i++) {
        survey->sites[i].series = &survey->series[i % devices];
        load_site(survey, tunings[i % devices], survey->sizes[i / devices], &survey->sites[i]);
    }
}

void survey_free(struct survey *survey) {
    free(survey->series);
    free(survey->others);
    free(survey->sizes);
    arena_free(&survey->arena);
    *survey = (struct survey){0};
}

size_t survey_winners(const struct survey *survey, size_t size) {
    size_t count = 0;
    for (size_t d = 0; d < survey->device_count; d++)
        count += survey_site(survey, size, d)->winner != NULL;
    return count;
}

struct settings survey_settings(struct survey *survey, size_t variant) {
    struct settings *settings = &survey->settings[variant];
    if (!settings->items) {
        struct config config;
        db_config(survey->db, survey->variants[variant].config, &survey->arena, &config);
        /* Names that configs share stay in the cache, where a copy for each would not. */
        for (size_t i = 0; i < MIN(config.count, survey->latest.count); i++)
            if (text_equal(config.settings[i].name, survey->latest.items[i].name))
                config.settings[i].name = survey->latest.items[i].name;
        settings->count = config.count;
        settings->items = arena_own(
            &survey->arena, mem_copy(config.settings, config.count * sizeof *config.settings));
        survey->latest = *settings;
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

const struct value *survey_value(struct survey *survey, const struct reading *reading,
                                 const char *name) {
    return settings_find(survey_settings(survey, reading->variant), name);
}

const char *survey_spell(struct survey *survey, const struct value *value) {
    if (!value || value->kind == VALUE_TEXT)
        return value ? value->text : "-";
    struct text spelled = {0};
    value_spell(value, &spelled);
    return arena_own(&survey->arena, text_take(&spelled));
}

const char *survey_config_label(struct survey *survey, size_t variant) {
    const struct settings settings = survey_settings(survey, variant);
    struct text label = {0};
    add_settings(settings.items, settings.count, &label);
    return arena_own(&survey->arena, text_take(&label));
}

const char *survey_device_label(struct survey *survey, const struct series *series) {
    const enum origin origin = series->device.origin;
    struct text notes = {0};
    if (origin != ORIGIN_MEASURED)
        text_add(&notes, origin_names[origin]);
    if (!series->verified)
        text_join(&notes, ", ", series->superseded ? "superseded" : "unverified");
    char *label = notes.length ? text_format("%s [%s]", series->device.name, notes.data)
                               : mem_string(series->device.name);
    text_free(&notes);
    return arena_own(&survey->arena, label);
}

static int variant_order(const void *key, const void *item) {
    return ORDER(*(const size_t *)key, (size_t)((const struct reading *)item)->variant);
}

const struct reading *site_reading(const struct site *site, size_t variant) {
    if (!site->reading_count)
        return NULL;
    return bsearch(&variant, site->readings, site->reading_count, sizeof *site->readings,
                   variant_order);
}

double site_gbps(const struct site *site, const struct reading *reading) {
    return reading && reading->time_us > 0 ? tuning_gbps(site->tuning, reading->time_us) : 0;
}

double site_peak_share(const struct site *site, const struct reading *reading) {
    return peak_share(&site->series->device, site_gbps(site, reading));
}
