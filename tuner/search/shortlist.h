/* The untaken points that a model weighs in one round: few enough that any pool costs the same. */
#ifndef SEARCH_SHORTLIST_H
#define SEARCH_SHORTLIST_H

#include "search/search.h"

/* Set `search` and zero the rest. */
struct shortlist {
    struct search *search;
    uint64_t *points;
    size_t count;
    struct index listed;
};

/* Lists the point, unless it is taken, listed already or not allowed. */
bool shortlist_add(struct shortlist *list, uint64_t point, gt_error *err);
/* Lists those that differ from `point` in one parameter. */
bool shortlist_add_neighbours(struct shortlist *list, uint64_t point, gt_error *err);
/* Lists mixtures of two parents, which reach what a constraint hides from single changes. */
bool shortlist_add_crosses(struct shortlist *list, const uint64_t *parents, size_t parent_count,
                           size_t draws, uint64_t *state, gt_error *err);
/* Lists `wanted` more from anywhere in the pool, or all that it has left. */
void shortlist_add_sample(struct shortlist *list, size_t wanted, uint64_t *state);
void shortlist_free(struct shortlist *list);

#endif
