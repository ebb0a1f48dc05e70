/* A hint as a guess at the merit of any point: its own where it has one, else a model's. */
#ifndef SEARCH_GUIDE_H
#define SEARCH_GUIDE_H

#include "search/gp.h"
#include "search/search.h"

struct guide {
    struct observation *sorted; /* fastest first, and each point once */
    size_t count;
    struct index by_point;
    double least_speed; /* of those that did not fail */
    struct gp gp;
    double mean_merit; /* of the points that the model has */
};

void guide_open(struct guide *guide, const struct hint *hint, const struct features *features);
/* Writes each point's merit, from 0 for the slowest to 1 for the fastest, at steps of `stride`. */
void guide_guess(const struct guide *guide, const struct features *features, const uint64_t *points,
                 size_t count, float *merits, size_t stride);
void guide_close(struct guide *guide);

#endif
