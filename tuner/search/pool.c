#include "search/pool.h"

#include <stdlib.h>

/* A constraint answers some million times a second. */
enum {
    MAX_ENUMERATED = 1 << 20,
    SAMPLE_POINTS = 20000,
    USUAL_DRAWS = 1 << 19,
    MAX_DRAWS = 1 << 22,
};

static bool look_at(struct pool *pool, uint64_t point, bool *allowed, gt_error *err) {
    pool->draws++;
    if (!pool->filter.allows(pool->filter.context, point, allowed, err))
        return false;
    if (*allowed) {
        index_put(&pool->by_point, point, pool->count);
        *PUSH(pool->points, pool->count) = point;
    }
    return true;
}

bool pool_extend(struct pool *pool, uint64_t point, size_t *position, gt_error *err) {
    bool allowed = false;
    *position = SIZE_MAX;
    if (index_find(&pool->by_point, point, position))
        return true;
    if (!look_at(pool, point, &allowed, err))
        return false;
    if (allowed)
        *position = pool->count - 1;
    else
        index_put(&pool->by_point, point, SIZE_MAX);
    return true;
}

bool pool_admit(struct pool *pool, uint64_t point, size_t *position, gt_error *err) {
    *position = SIZE_MAX;
    return index_find(&pool->by_point, point, position) || pool->complete ||
           pool_extend(pool, point, position, err);
}

bool pool_allows(const struct pool *pool, uint64_t point, bool *allowed, gt_error *err) {
    size_t position = SIZE_MAX;
    const bool known = index_find(&pool->by_point, point, &position) || pool->complete;
    *allowed = position != SIZE_MAX;
    return known || pool->filter.allows(pool->filter.context, point, allowed, err);
}

bool visit_neighbours(const struct space *space, uint64_t point,
                      bool (*visit)(void *context, uint64_t point, gt_error *err), void *context,
                      gt_error *err) {
    enum { REACH = 16 }; /* along a long axis; beyond it, each step is twice the last */
    uint64_t stride = 1;
    for (size_t a = space->count; a-- > 0; stride *= space->axes[a].count) {
        const uint64_t count = space->axes[a].count, here = point / stride % count;
        for (uint64_t step = 1; step < count; step += step < REACH ? 1 : step)
            if ((step <= here && !visit(context, point - step * stride, err)) ||
                (here + step < count && !visit(context, point + step * stride, err)))
                return false;
    }
    return true;
}

static bool admit_visited(void *pool, uint64_t point, gt_error *err) {
    size_t position = 0;
    return pool_admit(pool, point, &position, err);
}

static bool enumerate(struct pool *pool, gt_error *err) {
    const uint64_t points = space_points(pool->space);
    bool allowed = false;
    for (uint64_t point = 0; point < points; point++)
        if (!look_at(pool, point, &allowed, err))
            return false;
    pool->complete = true;
    return true;
}

/* Tight constraints mostly say "equal" or "small enough", so some draws are of those kinds. */
static uint64_t draw_point(const struct space *space, uint64_t *state, int manner) {
    uint64_t point = 0, shared = random_below(state, 1 << 20);
    for (size_t a = 0; a < space->count; a++) {
        const uint64_t count = space->axes[a].count;
        uint64_t position = random_below(state, count);
        if (manner == 1)
            position = random_below(state, random_below(state, position + 1) + 1);
        else if (manner == 2 && random_below(state, 4))
            position = shared % count;
        shared = random_below(state, 8) ? shared : random_below(state, 1 << 20);
        point = point * count + position;
    }
    return point;
}

static bool sample(struct pool *pool, uint64_t seed, gt_error *err) {
    uint64_t state = scatter(seed);
    bool allowed = false;
    for (uint64_t draw = 0;
         pool->count < SAMPLE_POINTS && draw < (pool->count ? USUAL_DRAWS : MAX_DRAWS); draw++) {
        const bool sparse = draw > USUAL_DRAWS / 2 && pool->count < SAMPLE_POINTS / 100;
        const uint64_t point = draw_point(pool->space, &state, sparse ? (int)(draw % 3) : 0);
        if (!index_find(&pool->by_point, point, NULL) && !look_at(pool, point, &allowed, err))
            return false;
        if (!sparse)
            pool->share = (double)pool->count / (double)pool->draws;
    }
    /* Where allowed points are rare, they lie next to each other. */
    const uint64_t limit = pool->draws + USUAL_DRAWS;
    for (size_t i = 0; i < pool->count && pool->count < SAMPLE_POINTS && pool->draws < limit; i++)
        if (!visit_neighbours(pool->space, pool->points[i], admit_visited, pool, err))
            return false;
    return true;
}

bool pool_build(struct pool *pool, const struct space *space, struct filter filter, uint64_t seed,
                gt_error *err) {
    *pool = (struct pool){.space = space, .filter = filter};
    return space_points(space) <= MAX_ENUMERATED ? enumerate(pool, err) : sample(pool, seed, err);
}

bool pool_list(struct pool *pool, const struct space *space, struct filter filter,
               const uint64_t *points, size_t count, gt_error *err) {
    *pool = (struct pool){.space = space, .filter = filter};
    size_t position = 0;
    for (size_t i = 0; i < count; i++)
        if (!pool_admit(pool, points[i], &position, err))
            return false;
    pool->complete = true;
    return true;
}

size_t pool_estimate(const struct pool *pool) {
    const size_t likely = (size_t)(pool->share * (double)space_points(pool->space));
    return pool->complete ? pool->count : MAX(pool->count, likely);
}

struct label pool_emptiness(const struct pool *pool) {
    return label_format(pool->complete
                            ? "the constraint allows none of the %llu configs in the space"
                            : "the constraint allows none of %llu configs drawn at random",
                        (unsigned long long)pool->draws);
}

void pool_free(struct pool *pool) {
    free(pool->points);
    index_free(&pool->by_point);
    *pool = (struct pool){0};
}
