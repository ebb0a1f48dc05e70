#include "model/plans.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

const struct plan *plans_keep(struct plans *plans, const struct plan *plan) {
    uint64_t key = 0;
    for (size_t at = 0; at < sizeof *plan; at += sizeof key)
        key = 0x100000001b3 * key + *(const uint64_t *)((const char *)plan + at);
    size_t position = 0;
    for (; index_find(&plans->by_hash, key, &position); key++)
        if (memcmp(plans->items[position], plan, sizeof *plan) == 0)
            return plans->items[position];
    index_put(&plans->by_hash, key, plans->count);
    return *PUSH(plans->items, plans->count) = mem_copy(plan, sizeof *plan);
}

void plans_free(struct plans *plans) {
    for (size_t i = 0; i < plans->count; i++)
        free(plans->items[i]);
    free(plans->items);
    index_free(&plans->by_hash);
    *plans = (struct plans){0};
}
