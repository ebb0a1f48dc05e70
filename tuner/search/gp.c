#include "search/gp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For scores with a deviation of 1. A fit strays from these only as far as the scores insist. */
static const double USUAL_SIGNAL = 0.8, USUAL_NOISE = 0.01, USUAL_TREND_WEIGHT = 0.5;
/* Trends explain what is smooth, so what they leave changes over shorter distances. */
static const double ROUGHNESS_BESIDE_TRENDS = 3;

static void apply_logs(struct gp *gp) {
    for (size_t f = 0; f < gp->width; f++)
        gp->weights[f] = (float)exp(gp->logs[f]);
    gp->signal = (float)exp(gp->logs[gp->width]);
    gp->noise = (float)exp(gp->logs[gp->width + 1]);
}

void gp_open(struct gp *gp, const struct features *features, size_t trends) {
    const size_t width = features->count + trends;
    *gp = (struct gp){.width = width, .trends = trends};
    gp->usual_logs = mem_alloc(width + 2, sizeof *gp->usual_logs);
    for (size_t f = 0; f < features->count; f++)
        gp->usual_logs[f] = log(features->items[f].weight * (trends ? ROUGHNESS_BESIDE_TRENDS : 1));
    for (size_t f = features->count; f < width; f++)
        gp->usual_logs[f] = log(USUAL_TREND_WEIGHT / (double)trends);
    gp->usual_logs[width] = log(USUAL_SIGNAL);
    gp->usual_logs[width + 1] = log(USUAL_NOISE);
    gp->logs = mem_copy(gp->usual_logs, (width + 2) * sizeof *gp->logs);
    gp->weights = mem_alloc(width, sizeof *gp->weights);
    apply_logs(gp);
}

void gp_resize(struct gp *gp, size_t count) {
    gp->count = count;
    gp->rows = mem_resize(gp->rows, count * gp->width + 1, sizeof *gp->rows);
    gp->scores = mem_resize(gp->scores, count + 1, sizeof *gp->scores);
    gp->factor = mem_resize(gp->factor, count * count + 1, sizeof *gp->factor);
    gp->whitened = mem_resize(gp->whitened, count + 1, sizeof *gp->whitened);
}

/* Four sums, so that each addition need not wait for the last. */
static double dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static const float *row_at(const struct gp *gp, size_t i) {
    return gp->rows + i * gp->width;
}

static float distance(const struct gp *gp, const float *a, const float *b) {
    float sum = 0;
    for (size_t f = 0; f < gp->width; f++)
        sum += gp->weights[f] * gp_difference(a[f], b[f]);
    return sum;
}

static double covariance(const struct gp *gp, const float *a, const float *b) {
    double sum = GP_LEVEL + gp->signal * gp_likeness(distance(gp, a, b));
    for (size_t f = gp->width - gp->trends; f < gp->width; f++)
        sum += GP_SLOPE * a[f] * b[f];
    return sum;
}

static void factorise(struct gp *gp) {
    const size_t n = gp->count;
    for (size_t i = 0; i < n; i++) {
        double *row = gp->factor + i * n;
        for (size_t j = 0; j <= i; j++) {
            const double *above = gp->factor + j * n;
            const double rest = covariance(gp, row_at(gp, i), row_at(gp, j)) - dot(row, above, j);
            row[j] = j < i ? rest / above[j] : sqrt(MAX(rest, 0) + gp->noise);
        }
        gp->whitened[i] = (gp->scores[i] - dot(row, gp->whitened, i)) / row[i];
    }
}

/* Row j of `inverse` is column j of the factor's inverse, from the diagonal on. */
static void invert(const struct gp *gp, double *inverse) {
    const size_t n = gp->count;
    for (size_t j = 0; j < n; j++)
        for (size_t i = j; i < n; i++) {
            const double *row = gp->factor + i * n;
            inverse[j * n + i] = ((i == j) - dot(row + j, inverse + j * n + j, i - j)) / row[i];
        }
}

/* `pull` is how much the likelihood gains as the covariance of rows i and j grows. */
static void add_pair(const struct gp *gp, size_t i, size_t j, double pull, double *gradient) {
    const float *a = row_at(gp, i), *b = row_at(gp, j);
    const float apart = distance(gp, a, b);
    const double gain = pull * gp->signal * gp_likeness(apart), slope = gain / (1 + apart / 8);
    for (size_t f = 0; f < gp->width; f++)
        gradient[f] -= slope * (gp->weights[f] * gp_difference(a[f], b[f]));
    gradient[gp->width] += gain;
    gradient[gp->width + 1] += i == j ? pull * gp->noise : 0;
}

/* Of the log likelihood plus a standard normal prior, with respect to `logs`. */
static void find_gradient(const struct gp *gp, double *gradient) {
    const size_t n = gp->count;
    double *inverse = mem_alloc(n * n + n, sizeof *inverse), *solved = inverse + n * n;
    invert(gp, inverse);
    for (size_t p = 0; p < gp->width + 2; p++)
        gradient[p] = gp->usual_logs[p] - gp->logs[p];
    for (size_t i = 0; i < n; i++) {
        const double *column = inverse + i * n + i;
        solved[i] = dot(column, gp->whitened + i, n - i);
        for (size_t j = 0; j <= i; j++) {
            const double pull = solved[i] * solved[j] - dot(column, inverse + j * n + i, n - i);
            add_pair(gp, i, j, i == j ? pull / 2 : pull, gradient);
        }
    }
    free(inverse);
}

/* Resilient propagation: a stride grows while its gradient keeps its sign, and else halves. */
void gp_fit(struct gp *gp, int steps) {
    const size_t count = gp->width + 2;
    const double reach = 4; /* from the usual, which also keeps the covariance well conditioned */
    double *gradient = mem_alloc(2 * count, sizeof *gradient), *strides = gradient + count;
    factorise(gp);
    for (int step = 0; step < steps; step++) {
        find_gradient(gp, gradient);
        for (size_t p = 0; p < count; p++) {
            const double growth = gradient[p] * strides[p] > 0 ? 1.2 : 0.5;
            strides[p] = copysign(step ? strides[p] * growth : 0.25, gradient[p]);
            gp->logs[p] = fmin(fmax(gp->logs[p] + strides[p], gp->usual_logs[p] - reach),
                               gp->usual_logs[p] + reach);
        }
        apply_logs(gp);
        factorise(gp);
    }
    free(gradient);
}

void gp_close(struct gp *gp) {
    free(gp->logs);
    free(gp->usual_logs);
    free(gp->weights);
    free(gp->rows);
    free(gp->scores);
    free(gp->factor);
    free(gp->whitened);
}
