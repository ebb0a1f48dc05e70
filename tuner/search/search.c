#include "search/search.h"

#include <stdlib.h>

#include "search/model.h"

bool search_is_taken(const struct search *search, uint64_t point) {
    return index_find(&search->taken, point, NULL);
}

void search_take(struct search *search, uint64_t point) {
    index_put(&search->taken, point, 0);
    *PUSH(search->proposed, search->proposed_count) = point;
}

static bool propose_next(struct search *search, size_t wanted, gt_error *err) {
    (void)err;
    const size_t goal = search->proposed_count + wanted;
    for (; search->cursor < search->pool->count && search->proposed_count < goal; search->cursor++)
        if (!search_is_taken(search, search->pool->points[search->cursor]))
            search_take(search, search->pool->points[search->cursor]);
    return true;
}

static bool propose_at_random(struct search *search, size_t wanted, gt_error *err) {
    (void)err;
    const struct pool *pool = search->pool;
    uint64_t *open = mem_alloc(pool->count, sizeof *open);
    uint64_t state = scatter(search->seed) ^ scatter(search->taken.count << 32);
    size_t count = 0;
    for (size_t i = 0; i < pool->count; i++)
        if (!search_is_taken(search, pool->points[i]))
            open[count++] = pool->points[i];
    for (; wanted && count; wanted--) {
        const size_t chosen = random_below(&state, count);
        search_take(search, open[chosen]);
        open[chosen] = open[--count];
    }
    free(open);
    return true;
}

static const struct strategy strategies[] = {
    {.name = "exhaustive", .propose = propose_next},
    {.name = "model", .batch = MODEL_BATCH, .propose = propose_by_model, .close = model_close},
    {.name = "random", .propose = propose_at_random},
};

bool strategy_find(const char *name, const struct strategy **strategy, gt_error *err) {
    const char *names[LENGTH(strategies) + 1] = {0};
    for (size_t i = 0; i < LENGTH(strategies); i++) {
        names[i] = strategies[i].name;
        *strategy = &strategies[i];
        if (text_equal(name, names[i]))
            return true;
    }
    return gt_fail_unknown(err, "strategy", name, names);
}

void search_observe(struct search *search, uint64_t point, double time_us) {
    index_put(&search->taken, point, 0);
    *PUSH(search->seen, search->seen_count) = (struct observation){point, time_us};
}

void search_hint(struct search *search, struct observation *observations, size_t count) {
    *PUSH(search->hints, search->hint_count) = (struct hint){observations, count};
}

size_t search_lead(const struct search *search, size_t batch) {
    return batch * (MIN(MAX(search->budget / 8 / batch, 2), 4) - 1);
}

bool search_propose(struct search *search, size_t wanted, gt_error *err) {
    return search->strategy->propose(search, wanted, err);
}

void search_close(struct search *search) {
    if (search->state)
        search->strategy->close(search->state);
    for (size_t i = 0; i < search->hint_count; i++)
        free(search->hints[i].observations);
    free(search->hints);
    free(search->seen);
    free(search->proposed);
    index_free(&search->taken);
}
