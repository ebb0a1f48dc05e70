/* How much of the variance of some results each factor explains, and which two interact most. It
 * sees only numbers. Where every combination is present, the shares are Sobol's indices. */
#ifndef REPORT_INFLUENCE_H
#define REPORT_INFLUENCE_H

#include <stddef.h>

enum { FACTOR_MAX_LEVELS = 64 };

struct factor {
    const unsigned char *levels; /* for each result; every level below `level_count` occurs */
    size_t level_count;
    double share; /* the answer */
};

struct sample {
    const double *results;
    size_t count;
    double coverage; /* the share of all combinations that it holds; at 1 nothing is chance */
    struct factor *factors;
    size_t factor_count;
};

struct interaction {
    size_t first, second; /* factors */
    double share;         /* 0 if no pair stands out from chance */
};

/* Factors join an additive model one by one, the strongest first, and each gets what it adds less
 * what chance would. So one that a search merely tried along with another gets nothing. */
struct interaction influence_of(const struct sample *sample);

#endif
