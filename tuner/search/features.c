#include "search/features.h"

#include <math.h>
#include <stdlib.h>

static const double RANK_WEIGHT = 2.25, CHOICE_WEIGHT = 2.25, ROUNDNESS_WEIGHT = 0.6;
static const double QUIRK_WEIGHT = 0.12;   /* of what sets one number apart from all the others */
static const double PRODUCTS_WEIGHT = 1.5; /* of all the products that one axis is in */
/* On an axis that reaches a warp, and so may count threads or bytes, round values tend to win. */
static const double WARP = 32, ROUNDNESS_FAVOUR = 0.7;

struct placed {
    double value;
    size_t position;
};

static int smallest_first(const void *a, const void *b) {
    const struct placed *x = a, *y = b;
    return x->value != y->value ? ORDER(x->value, y->value) : ORDER(x->position, y->position);
}

static bool is_numeric(const struct axis *axis) {
    for (size_t i = 0; i < axis->count; i++)
        if (axis->values[i].kind == VALUE_TEXT)
            return false;
    return true;
}

static bool is_power_of_two(const struct value *value) {
    int exponent = 0;
    return value->real == 0 || frexp(value->real, &exponent) == 0.5;
}

static float *add(struct features *features, size_t axis, double weight) {
    float *by_position = mem_alloc(features->space->axes[axis].count, sizeof *by_position);
    *PUSH(features->items, features->count) =
        (struct feature){.axis = axis, .by_position = by_position, .weight = weight};
    return by_position;
}

static void add_identity(struct features *features, size_t a, double weight) {
    float *by_position = add(features, a, weight);
    for (size_t i = 0; i < features->space->axes[a].count; i++)
        by_position[i] = (float)i;
}

static void add_rank(struct features *features, size_t a) {
    const struct axis *axis = &features->space->axes[a];
    struct placed *sorted = mem_alloc(axis->count, sizeof *sorted);
    for (size_t i = 0; i < axis->count; i++)
        sorted[i] = (struct placed){axis->values[i].real, i};
    mem_sort(sorted, axis->count, sizeof *sorted, smallest_first);
    float *by_position = add(features, a, RANK_WEIGHT);
    for (size_t i = 0; i < axis->count; i++)
        by_position[sorted[i].position] = (float)i / (float)(axis->count - 1);
    free(sorted);
}

/* Hardware favours powers of two, so they often stand apart from the values next to them. */
static void add_roundness(struct features *features, size_t a) {
    const struct axis *axis = &features->space->axes[a];
    size_t round = 0;
    for (size_t i = 0; i < axis->count; i++)
        round += is_power_of_two(&axis->values[i]);
    if (round == 0 || round == axis->count)
        return;
    float *by_position = add(features, a, ROUNDNESS_WEIGHT);
    for (size_t i = 0; i < axis->count; i++) {
        by_position[i] = is_power_of_two(&axis->values[i]);
        if (axis->values[i].real >= WARP)
            features->items[features->count - 1].favour = ROUNDNESS_FAVOUR;
    }
}

static void add_axis(struct features *features, size_t a) {
    const struct axis *axis = &features->space->axes[a];
    if (axis->count == 2 || !is_numeric(axis)) {
        add_identity(features, a, CHOICE_WEIGHT);
        return;
    }
    add_rank(features, a);
    add_roundness(features, a);
    add_identity(features, a, QUIRK_WEIGHT);
}

/* The logarithm of the largest value over the smallest, or 0 if the axis does not hold sizes. */
static double log_span(const struct axis *axis) {
    if (axis->count <= 2 || !is_numeric(axis))
        return 0;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < axis->count; i++) {
        least = fmin(least, axis->values[i].real);
        most = fmax(most, axis->values[i].real);
    }
    return least > 0 && isfinite(most) ? log(most) - log(least) : 0;
}

static void fill_logs(const struct axis *axis, double span, float *by_position) {
    for (size_t i = 0; i < axis->count; i++)
        by_position[i] = (float)(log(axis->values[i].real) / span);
}

static void add_product(struct features *features, size_t a, size_t b, double weight) {
    const struct axis *axes = features->space->axes;
    const double span = log_span(&axes[a]) + log_span(&axes[b]);
    fill_logs(&axes[a], span, add(features, a, weight));
    struct feature *feature = &features->items[features->count - 1];
    feature->partner = b;
    feature->by_partner = mem_alloc(axes[b].count, sizeof *feature->by_partner);
    fill_logs(&axes[b], span, feature->by_partner);
}

/* What hardware limits is often a product of two sizes, such as a block's threads or a tile's area.
 */
static void add_products(struct features *features) {
    enum { MAX_SIZES = 12 }; /* more have too many pairs to learn about */
    size_t sizes[CONFIG_MAX_SETTINGS], count = 0;
    for (size_t a = 0; a < features->space->count; a++)
        if (log_span(&features->space->axes[a]) > 0)
            sizes[count++] = a;
    for (size_t i = 1; count <= MAX_SIZES && i < count; i++)
        for (size_t j = 0; j < i; j++)
            add_product(features, sizes[i], sizes[j], PRODUCTS_WEIGHT / (double)(count - 1));
}

void features_open(struct features *features, const struct space *space) {
    *features = (struct features){.space = space};
    size_t varying = 0;
    for (size_t a = 0; a < space->count; a++)
        if (space->axes[a].count > 1) {
            add_axis(features, a);
            varying++;
        }
    add_products(features);
    /* Shared out, so that two points are as alike in a wide space as in a narrow one. */
    for (size_t f = 0; f < features->count; f++)
        features->items[f].weight /= (double)varying;
}

void features_of(const struct features *features, uint64_t point, float *row) {
    size_t positions[CONFIG_MAX_SETTINGS];
    for (size_t a = features->space->count; a-- > 0;) {
        const size_t count = features->space->axes[a].count;
        positions[a] = count > 1 ? point % count : 0;
        point = count > 1 ? point / count : point;
    }
    for (size_t f = 0; f < features->count; f++) {
        const struct feature *feature = &features->items[f];
        row[f] = feature->by_position[positions[feature->axis]];
        if (feature->by_partner)
            row[f] += feature->by_partner[positions[feature->partner]];
    }
}

double features_favour(const struct features *features, const float *row) {
    double sum = 0;
    for (size_t f = 0; f < features->count; f++)
        sum += features->items[f].favour * row[f];
    return sum;
}

void features_close(struct features *features) {
    for (size_t f = 0; f < features->count; f++) {
        free(features->items[f].by_position);
        free(features->items[f].by_partner);
    }
    free(features->items);
}
