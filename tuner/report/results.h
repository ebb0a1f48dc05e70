/* Every live trial of one kernel definition in one timing mode, by size and device. `compare`,
 * `explain` and `report` all work from it, inside the transaction in which it was loaded. */
#ifndef REPORT_RESULTS_H
#define REPORT_RESULTS_H

#include "db/measurements.h"

/* One size on one device. */
struct size_results {
    const struct series *series;
    const struct tuning *tuning; /* NULL if the size was not tuned there */
    struct measurement *measurements;
    size_t measurement_count;
    const struct measurement *winner; /* or NULL */
};

struct settings {
    const struct setting *items;
    size_t count;
};

/* Starts zeroed. */
struct results {
    struct db *db;
    struct series *series; /* by device name */
    size_t device_count;
    struct series *others; /* of the same name and mode, but of other definitions */
    size_t other_count;
    struct size *sizes; /* ascending */
    size_t size_count;
    struct size_results *size_results; /* by size, then by device */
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
void results_load(struct db *db, const struct series *all, size_t count, const struct series *like,
                  const struct size *only, struct results *results);
void results_free(struct results *results);

static inline const struct size_results *results_at(const struct results *results, size_t size,
                                                    size_t device) {
    return &results->size_results[size * results->device_count + device];
}

size_t results_winners(const struct results *results, size_t size); /* how many devices have one */
struct settings results_settings(struct results *results, size_t variant);
const struct value *settings_find(struct settings settings, const char *name);
/* The same for a loop over many configs: it looks first where it found the name last time. */
const struct value *settings_seek(struct settings settings, const char *name, size_t *place);
/* A measurement's value of a parameter, or NULL. */
const struct value *results_value(struct results *results, const struct measurement *measurement,
                                  const char *name);
/* These last as long as the results. */
const char *results_spell(struct results *results, const struct value *value); /* NULL is "-" */
const char *results_config_label(struct results *results, size_t variant);
const char *results_device_label(struct results *results, const struct series *series);

const struct measurement *measurement_find(const struct size_results *at_size,
                                           size_t variant); /* or NULL */
/* Each is 0 if it is not known. */
double measurement_gbps(const struct size_results *at_size, const struct measurement *measurement);
double measurement_peak_share(const struct size_results *at_size,
                              const struct measurement *measurement);

#endif
