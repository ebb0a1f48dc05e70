/* Stands in for the GPU: expects a score of any point, from the times so far and from the hints. */
#ifndef SEARCH_SURROGATE_H
#define SEARCH_SURROGATE_H

#include "search/forecast.h"
#include "search/guide.h"

/* Learning costs the cube of this. */
enum { SURROGATE_MAX_OBSERVATIONS = 192 };

struct surrogate {
    struct features features;
    struct guide *guides; /* by hint */
    size_t guide_count;
    struct gp gp;        /* of what the first guess leaves unexplained */
    size_t full_lessons; /* how often it has learnt from as many as it can hold */
};

void surrogate_open(struct surrogate *surrogate, const struct search *search);
/* Replaces what it knew. The observations come fastest first. */
void surrogate_learn(struct surrogate *surrogate, const struct observation *sorted, size_t count);
/* Opens a forecast with a row for each point. */
void surrogate_forecast(const struct surrogate *surrogate, const uint64_t *points, size_t count,
                        size_t assumptions, struct forecast *forecast);
void surrogate_close(struct surrogate *surrogate);

#endif
