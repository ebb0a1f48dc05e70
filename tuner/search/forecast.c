#include "search/forecast.h"

#include <math.h>
#include <stdlib.h>

enum { LANES = 32 };

struct lanes {
    float at[LANES];
};

/* Unrolled, so that the sums stay in vector registers. */
#define EACH_LANE(l) _Pragma("GCC unroll 8") for (size_t l = 0; (l) < LANES; (l)++)

static struct lanes covariances(const struct gp *gp, const float *row,
                                const struct lanes *columns) {
    struct lanes sums = {0};
    for (size_t f = 0; f < gp->width; f++)
        EACH_LANE(l) sums.at[l] += gp->weights[f] * gp_difference(row[f], columns[f].at[l]);
    EACH_LANE(l) sums.at[l] = GP_LEVEL + gp->signal * gp_likeness(sums.at[l]);
    for (size_t f = gp->width - gp->trends; f < gp->width; f++) {
        const float slope = GP_SLOPE * row[f];
        EACH_LANE(l) sums.at[l] += slope * columns[f].at[l];
    }
    return sums;
}

/* One step of forward substitution. `factor` is a row of the Cholesky factor, up to `depth`. */
static void condition(struct forecast *forecast, size_t block, size_t depth, const float *row,
                      const float *factor, float surprise) {
    const struct gp *gp = forecast->gp;
    struct lanes *shares = forecast->shares + block * forecast->max_depth;
    struct lanes rest = covariances(gp, row, forecast->columns + block * gp->width);
    for (size_t d = 0; d < depth; d++)
        EACH_LANE(l) rest.at[l] -= factor[d] * shares[d].at[l];
    const float scale = 1 / factor[depth];
    float *means = forecast->means + block * LANES;
    float *variances = forecast->variances + block * LANES;
    EACH_LANE(l) rest.at[l] *= scale;
    EACH_LANE(l) means[l] += rest.at[l] * surprise;
    EACH_LANE(l) variances[l] -= rest.at[l] * rest.at[l];
    shares[depth] = rest;
}

static void place_row(struct forecast *forecast, size_t i) {
    const struct gp *gp = forecast->gp;
    const float *row = forecast->rows + i * gp->width;
    for (size_t f = 0; f < gp->width; f++)
        forecast->columns[i / LANES * gp->width + f].at[i % LANES] = row[f];
    forecast->variances[i] = GP_LEVEL + gp->signal;
    for (size_t f = gp->width - gp->trends; f < gp->width; f++)
        forecast->variances[i] += GP_SLOPE * row[f] * row[f];
}

static void condition_on_scores(struct forecast *forecast) {
    const struct gp *gp = forecast->gp;
    const size_t n = gp->count;
    float *factor = mem_alloc(n * n, sizeof *factor);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            factor[i * n + j] = (float)gp->factor[i * n + j];
    for (size_t block = 0; block < forecast->blocks; block++)
        for (size_t i = 0; i < n; i++)
            condition(forecast, block, i, gp->rows + i * gp->width, factor + i * n,
                      (float)gp->whitened[i]);
    forecast->depth = n;
    free(factor);
}

void forecast_open(struct forecast *forecast, const struct gp *gp, const float *rows, size_t count,
                   size_t assumptions) {
    const size_t blocks = (count + LANES - 1) / LANES, max_depth = gp->count + assumptions;
    *forecast = (struct forecast){
        .gp = gp,
        .rows = mem_copy(rows, count * gp->width * sizeof *rows),
        .means = mem_alloc(blocks * LANES, sizeof(float)),
        .variances = mem_alloc(blocks * LANES, sizeof(float)),
        .columns = mem_alloc(blocks * gp->width, sizeof(struct lanes)),
        .shares = mem_alloc(blocks * max_depth, sizeof(struct lanes)),
        .blocks = blocks,
        .max_depth = max_depth,
    };
    for (size_t i = 0; i < count; i++)
        place_row(forecast, i);
    condition_on_scores(forecast);
}

void forecast_assume(struct forecast *forecast, size_t row) {
    const size_t depth = forecast->depth++;
    float *factor = mem_alloc(depth + 1, sizeof *factor);
    for (size_t d = 0; d < depth; d++)
        factor[d] = forecast->shares[row / LANES * forecast->max_depth + d].at[row % LANES];
    factor[depth] = sqrtf(fmaxf(forecast->variances[row], 0) + forecast->gp->noise);
    for (size_t block = 0; block < forecast->blocks; block++)
        condition(forecast, block, depth, forecast->rows + row * forecast->gp->width, factor, 0);
    free(factor);
}

void forecast_close(struct forecast *forecast) {
    free(forecast->rows);
    free(forecast->means);
    free(forecast->variances);
    free(forecast->columns);
    free(forecast->shares);
}
