/* The points of a space that its constraint allows: all, or of a vast space a seeded sample. */
#ifndef SEARCH_POOL_H
#define SEARCH_POOL_H

#include "base/index.h"
#include "model/config.h"

struct filter {
    bool (*allows)(void *context, uint64_t point, bool *allowed, gt_error *err);
    void *context;
};

struct pool {
    const struct space *space;
    struct filter filter;
    uint64_t *points;
    size_t count;
    bool complete;
    double share;          /* of even draws that were allowed */
    uint64_t draws;        /* how many points were looked at */
    struct index by_point; /* positions, and SIZE_MAX for a point that was refused */
};

/* A seeded sequence of numbers below `bound`. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound) {
    return scatter(++*state) % bound;
}

/* Visits the points that differ from `point` in one parameter, until a visit fails. */
bool visit_neighbours(const struct space *space, uint64_t point,
                      bool (*visit)(void *context, uint64_t point, gt_error *err), void *context,
                      gt_error *err);

/* Free it whether or not this succeeds. */
bool pool_build(struct pool *pool, const struct space *space, struct filter filter, uint64_t seed,
                gt_error *err);
/* The same of just these points. */
bool pool_list(struct pool *pool, const struct space *space, struct filter filter,
               const uint64_t *points, size_t count, gt_error *err);
/* Finds the point, after adding it if it is allowed. `position` is SIZE_MAX if it is not. */
bool pool_admit(struct pool *pool, uint64_t point, size_t *position, gt_error *err);
/* The same even if the pool is complete, as one that was listed is. */
bool pool_extend(struct pool *pool, uint64_t point, size_t *position, gt_error *err);
/* As pool_admit, but it remembers nothing, so that asking about many points costs no memory. */
bool pool_allows(const struct pool *pool, uint64_t point, bool *allowed, gt_error *err);
/* How many points are allowed: exactly if the pool is complete. */
size_t pool_estimate(const struct pool *pool);
/* Why a pool has no points. */
struct label pool_emptiness(const struct pool *pool);
void pool_free(struct pool *pool);

#endif
