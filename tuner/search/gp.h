/* A Gaussian process: learns from scored rows of features how much each feature matters. */
#ifndef SEARCH_GP_H
#define SEARCH_GP_H

#include "search/features.h"

/* A row holds a point's features, then its trends: numbers from 0 to 1 that its score may follow.
 * Two scores covary by
 *   signal * likeness(sum of weight * difference) + GP_LEVEL + GP_SLOPE * sum of trend * trend. */
#define GP_LEVEL 1.0f
#define GP_SLOPE 2.0f

struct gp {
    size_t width, trends;
    double *logs, *usual_logs; /* of each column's weight, then of the signal and the noise */
    float *weights;
    float signal, noise;

    size_t count;
    float *rows;
    double *scores;
    double *factor;   /* the lower Cholesky factor of the covariance, count by count */
    double *whitened; /* the scores, divided by the factor */
};

static inline float gp_difference(float a, float b) {
    const float square = (a - b) * (a - b);
    return square < 1 ? square : 1;
}

/* (1 + d/8)^-8: near enough to exp(-d), a valid covariance too, and it vectorises. */
static inline float gp_likeness(float distance) {
    const float root = 1 / (1 + distance / 8), square = root * root;
    return (square * square) * (square * square);
}

void gp_open(struct gp *gp, const struct features *features, size_t trends);
/* Makes room for `count` rows and scores, which the caller fills in before gp_fit. */
void gp_resize(struct gp *gp, size_t count);
/* Takes `steps` towards the likeliest weights, from where the last fit ended, then factors. */
void gp_fit(struct gp *gp, int steps);
void gp_close(struct gp *gp);

#endif
