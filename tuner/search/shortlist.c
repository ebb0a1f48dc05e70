#include "search/shortlist.h"

#include <stdlib.h>

static bool is_open(const struct shortlist *list, uint64_t point) {
    return !index_find(&list->listed, point, NULL) && !search_is_taken(list->search, point);
}

static void append(struct shortlist *list, uint64_t point) {
    index_put(&list->listed, point, 0);
    *PUSH(list->points, list->count) = point;
}

bool shortlist_add(struct shortlist *list, uint64_t point, gt_error *err) {
    bool allowed = false;
    if (is_open(list, point) && !pool_allows(list->search->pool, point, &allowed, err))
        return false;
    if (allowed)
        append(list, point);
    return true;
}

static bool add_visited(void *list, uint64_t point, gt_error *err) {
    return shortlist_add(list, point, err);
}

bool shortlist_add_neighbours(struct shortlist *list, uint64_t point, gt_error *err) {
    return visit_neighbours(list->search->pool->space, point, add_visited, list, err);
}

/* Each parameter comes from either parent, but for about one that is drawn afresh. */
static uint64_t cross(const struct space *space, uint64_t a, uint64_t b, uint64_t *state) {
    uint64_t child = 0, stride = 1, varying = 0;
    for (size_t i = 0; i < space->count; i++)
        varying += space->axes[i].count > 1;
    for (size_t i = space->count; i-- > 0; stride *= space->axes[i].count) {
        const uint64_t count = space->axes[i].count, parent = random_below(state, 2) ? a : b;
        const bool afresh = count > 1 && random_below(state, varying) == 0;
        child += stride * (afresh ? random_below(state, count) : parent / stride % count);
    }
    return child;
}

bool shortlist_add_crosses(struct shortlist *list, const uint64_t *parents, size_t parent_count,
                           size_t draws, uint64_t *state, gt_error *err) {
    for (size_t draw = 0; parent_count && draw < draws; draw++) {
        const uint64_t a = parents[random_below(state, parent_count)];
        const uint64_t b = parents[random_below(state, parent_count)];
        if (!shortlist_add(list, cross(list->search->pool->space, a, b, state), err))
            return false;
    }
    return true;
}

void shortlist_add_sample(struct shortlist *list, size_t wanted, uint64_t *state) {
    const struct pool *pool = list->search->pool;
    const size_t goal = list->count + wanted;
    for (size_t draw = 0; pool->count > wanted && draw < 2 * wanted && list->count < goal; draw++) {
        const uint64_t point = pool->points[random_below(state, pool->count)];
        if (is_open(list, point))
            append(list, point);
    }
    /* Draws fall short only when little is left, and then a sweep finds it all. */
    const size_t start = pool->count ? random_below(state, pool->count) : 0;
    for (size_t i = 0; i < pool->count && list->count < goal; i++)
        if (is_open(list, pool->points[(start + i) % pool->count]))
            append(list, pool->points[(start + i) % pool->count]);
}

void shortlist_free(struct shortlist *list) {
    free(list->points);
    index_free(&list->listed);
}
