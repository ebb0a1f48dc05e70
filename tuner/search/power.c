/* A Gaussian process with fixed weights, since a handful of readings could fit none. The logarithm
 * of power is taken to be mostly a sum of one effect for each parameter and one for speed. */
#include "search/power.h"

#include <math.h>

/* The standard deviation of each part. The level is anything. */
static const double level = 100, of_axes = 0.15, of_speed = 0.4, of_config = 0.02, of_window = 0.01;

static bool is_ordered(const struct axis *axis) {
    return axis->values->kind != VALUE_TEXT;
}

/* Numbers lie from 0 to 1 by their rank, and names at whole numbers. */
static struct power_point place(const struct power_model *model, uint64_t point, double time_us) {
    struct power_point placed = {.speed = model->first_us / time_us};
    struct config config;
    space_config(model->space, point, &config);
    for (size_t a = 0; a < config.count; a++) {
        const struct axis *axis = &model->space->axes[a];
        const struct value *value = &config.settings[a].value;
        for (size_t i = 0; i < axis->count; i++)
            if (is_ordered(axis) && axis->values[i].real < value->real)
                placed.places[a] += 1 / (float)(axis->count - 1);
            else if (!is_ordered(axis) && value_equal(&axis->values[i], value))
                placed.places[a] = (float)i;
    }
    return placed;
}

static double covariance(const struct space *space, const struct power_point *x,
                         const struct power_point *y) {
    double alike = 0, varied = 0;
    for (size_t a = 0; a < space->count; a++) {
        const double p = x->places[a], q = y->places[a];
        if (space->axes[a].count < 2)
            continue;
        varied++;
        alike += is_ordered(&space->axes[a]) ? exp(-2 * fabs(p - q)) / 2 + 2 * (p - 0.5) * (q - 0.5)
                                             : p == q;
    }
    return level * level + of_axes * of_axes * alike / fmax(varied, 1) +
           of_speed * of_speed * fmin(x->speed, 2) * fmin(y->speed, 2);
}

/* Fills in the point's row of the factor, and returns the variance that the known ones leave. */
static double project(const struct power_model *model, const struct power_point *point,
                      double *row) {
    double variance = covariance(model->space, point, point) + of_config * of_config;
    for (size_t i = 0; i < model->count; i++) {
        row[i] = covariance(model->space, point, &model->known[i]);
        for (size_t j = 0; j < i; j++)
            row[i] -= model->factor[i][j] * row[j];
        row[i] /= model->factor[i][i];
        variance -= row[i] * row[i];
    }
    return variance;
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

void power_learn(struct power_model *model, uint64_t point, double time_us, struct draw draw) {
    const size_t n = model->count;
    if (n == POWER_MOST_KNOWN)
        return;
    double *row = model->factor[n];
    model->first_us = n ? model->first_us : time_us;
    model->known[n] = place(model, point, time_us);
    row[n] = sqrt(project(model, &model->known[n], row) + of_window * of_window);
    model->watts[n] = (log(draw.watts) - dot(row, model->watts, n)) / row[n];
    model->rates[n] = (log(draw.energy_uj / time_us) - dot(row, model->rates, n)) / row[n];
    model->count++;
}

struct power_guess power_predict(const struct power_model *model, uint64_t point, double time_us) {
    double row[POWER_MOST_KNOWN];
    if (!model->count)
        return (struct power_guess){0};
    const struct power_point placed = place(model, point, time_us);
    const double variance = project(model, &placed, row);
    return (struct power_guess){{time_us * exp(dot(row, model->rates, model->count)),
                                 exp(dot(row, model->watts, model->count))},
                                expm1(2 * sqrt(variance))};
}
