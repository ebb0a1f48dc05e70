#include "search/strategies.h"

#include <stdlib.h>

#include "search/model.h"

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
