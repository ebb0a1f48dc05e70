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
    size_t position = SIZE_MAX;
    if (is_open(list, point) && !pool_admit(list->search->pool, point, &position, err))
        return false;
    if (position != SIZE_MAX)
        append(list, point);
    return true;
}

static bool add_visited(void *list, uint64_t point, gt_error *err) {
    return shortlist_add(list, point, err);
}

bool shortlist_add_neighbours(struct shortlist *list, uint64_t point, gt_error *err) {
    return visit_neighbours(list->search->pool->space, point, add_visited, list, err);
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
