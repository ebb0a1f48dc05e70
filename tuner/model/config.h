/* Tunable parameters: their values, one setting of them all (a config), and all settings (a space).
 */
#ifndef MODEL_CONFIG_H
#define MODEL_CONFIG_H

#include <stdint.h>

#include "base/error.h"
#include "base/mem.h"

enum { CONFIG_MAX_SETTINGS = 64 };

enum value_kind { VALUE_INTEGER, VALUE_REAL, VALUE_BOOLEAN, VALUE_TEXT };

struct value {
    enum value_kind kind;
    int64_t integer; /* also a boolean's 0 or 1 */
    double real;     /* set for every kind but text */
    const char *text;
};

static inline struct value value_integer(int64_t integer) {
    return (struct value){.kind = VALUE_INTEGER, .integer = integer, .real = (double)integer};
}

static inline struct value value_real(double real) {
    return (struct value){.kind = VALUE_REAL, .real = real};
}

static inline struct value value_boolean(bool truth) {
    return (struct value){.kind = VALUE_BOOLEAN, .integer = truth, .real = truth};
}

static inline struct value value_text(const char *text) {
    return (struct value){.kind = VALUE_TEXT, .text = text};
}

bool value_equal(const struct value *a, const struct value *b);
void value_spell(const struct value *value, struct text *out);

struct setting {
    const char *name;
    struct value value;
};

/* The extents that a variant has as constants. It comes before all other parameters, so its axis
 * counts slowest and can get more values while every point keeps its number. */
#define EXACT_PARAMETER "exact_shape"
int parameter_order(const char *a, const char *b); /* as strcmp */

/* Sorted by parameter_order. It borrows its strings. */
struct config {
    struct setting settings[CONFIG_MAX_SETTINGS];
    size_t count;
};

const struct value *config_find(const struct config *config, const char *name);
void config_set(struct config *config, const char *name, struct value value);
char *config_json(const struct config *config);  /* canonical, so it identifies the config */
char *config_label(const struct config *config); /* k=v,k=v, as config_parse reads it */
bool config_parse(const char *text, struct config *config, struct arena *arena, gt_error *err);

struct axis {
    const char *name;
    struct value *values;
    size_t count;
    int line; /* in the script, or 0 */
};

/* The axes are in the same order. A point numbers one config; the last axis counts fastest. */
struct space {
    struct axis axes[CONFIG_MAX_SETTINGS];
    size_t count;
};

const struct axis *space_find(const struct space *space, const char *name);
bool space_add(struct space *space, struct axis axis, gt_error *err);
uint64_t space_points(const struct space *space);
/* The number of the same config with the first value of EXACT_PARAMETER, which no growth changes.
 */
uint64_t space_twin(const struct space *space, uint64_t point);
void space_config(const struct space *space, uint64_t point, struct config *config);
bool space_point(const struct space *space, const struct config *config, uint64_t *point);
/* The same for a config from elsewhere, which may have more parameters, or lack one that has a
 * single value here. */
bool space_place(const struct space *space, const struct config *foreign, uint64_t *point);

#endif
