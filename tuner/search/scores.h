/* Turns times into the scores that a model learns: higher is faster. */
#ifndef SEARCH_SCORES_H
#define SEARCH_SCORES_H

#include "search/search.h"

/* A copy for the caller to free, with the failures last. */
struct observation *fastest_first(const struct observation *observations, size_t count);
/* Keeps at most `limit` of the sorted observations, the fastest and a spread of the others, and
 * returns how many. */
size_t thin_out(struct observation *sorted, size_t count, size_t limit);
/* 1 for the best time, and 0 for a failure. */
double relative_speed(double time_us, double best_us);
/* Scores sorted observations with a mean of 0 and a deviation of 1. */
void score_sorted(const struct observation *sorted, size_t count, double *scores);

#endif
