/* A hint as a guess at the speed of any point: its own where it has one, else a model's. */
#ifndef SEARCH_GUIDE_H
#define SEARCH_GUIDE_H

#include "search/gp.h"
#include "search/search.h"

struct guide {
    struct observation *sorted; /* fastest first */
    size_t count;
    struct index by_point;
    struct gp gp;
    double level, scale; /* turn the model's scores back into speeds */
};

void guide_open(struct guide *guide, const struct hint *hint, const struct features *features);
/* Writes each point's speed, relative to the hint's best, to `speeds` at steps of `stride`. */
void guide_guess(const struct guide *guide, const struct features *features, const uint64_t *points,
                 size_t count, float *speeds, size_t stride);
void guide_close(struct guide *guide);

#endif
