/* Every live trial of one kernel definition in one timing mode, by size and device. `compare`,
 * `explain` and `report` all work from it, inside the transaction in which it was loaded. */
#ifndef REPORT_RESULTS_H
#define REPORT_RESULTS_H

#include "db/measurements.h"

/* One size on one device. */
struct site {
    const struct series *series;
    const struct tuning *tuning; /* NULL if the size was not tuned there */
    struct reading *readings;
    size_t reading_count;
    const struct reading *winner; /* or NULL */
};

struct settings {
    const struct setting *items;
    size_t count;
};

/* Starts zeroed. */
struct survey {
    struct db *db;
    struct series *series; /* by device name */
    size_t device_count;
    struct series *others; /* of the same name and mode, but of other definitions */
    size_t other_count;
    struct size *sizes; /* ascending */
    size_t size_count;
    struct site *sites; /* by size, then by device */
    struct stored_variant *variants;
    struct settings *settings; /* by variant; parsed when first asked for */
    struct settings latest;    /* parsed last */
    size_t variant_count;
    struct arena arena;
};

/* Whether its kernels index as report/explain/walk.h has it. */
bool series_streams(const struct series *series);
bool series_comparable(const struct series *a, const struct series *b);
/* Of the series in a timing mode, one of the definition that the most devices have; or NULL. */
const struct series *series_commonest(const struct series *all, size_t count, struct mode mode);
struct label series_definition(const struct series *series); /* the start of the hash */

/* Loads those of `all` that are comparable with `like`, at the size `only` or else at all. */
void survey_load(struct db *db, const struct series *all, size_t count, const struct series *like,
                 const struct size *only, struct survey *survey);
void survey_free(struct survey *survey);

static inline const struct site *survey_site(const struct survey *survey, size_t size,
                                             size_t device) {
    return &survey->sites[size * survey->device_count + device];
}

size_t survey_winners(const struct survey *survey, size_t size); /* how many devices have one */
struct settings survey_settings(struct survey *survey, size_t variant);
const struct value *settings_find(struct settings settings, const char *name);
/* The same for a loop over many configs: it looks first where it found the name last time. */
const struct value *settings_seek(struct settings settings, const char *name, size_t *place);
/* A reading's value of a parameter, or NULL. */
const struct value *survey_value(struct survey *survey, const struct reading *reading,
                                 const char *name);
/* These last as long as the survey. */
const char *survey_spell(struct survey *survey, const struct value *value); /* NULL is "-" */
const char *survey_config_label(struct survey *survey, size_t variant);
const char *survey_device_label(struct survey *survey, const struct series *series);

const struct reading *site_reading(const struct site *site, size_t variant); /* or NULL */
/* Each is 0 if it is not known. */
double site_gbps(const struct site *site, const struct reading *reading);
double site_peak_share(const struct site *site, const struct reading *reading);

#endif
