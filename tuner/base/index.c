#include "base/index.h"

#include <stdlib.h>

#include "base/mem.h"

struct index_slot {
    uint64_t key;
    size_t position;
    bool used;
};

static struct index_slot *slot_for(const struct index *index, uint64_t key) {
    size_t at = scatter(key) & (index->capacity - 1);
    while (index->slots[at].used && index->slots[at].key != key)
        at = (at + 1) & (index->capacity - 1);
    return &index->slots[at];
}

bool index_find(const struct index *index, uint64_t key, size_t *position) {
    const struct index_slot *slot = index->count ? slot_for(index, key) : NULL;
    if (!slot || !slot->used)
        return false;
    if (position)
        *position = slot->position;
    return true;
}

static void enlarge(struct index *index) {
    struct index larger = {.count = index->count, .capacity = MAX(64, 2 * index->capacity)};
    larger.slots = mem_alloc(larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].used)
            *slot_for(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
}

void index_put(struct index *index, uint64_t key, size_t position) {
    if (2 * index->count >= index->capacity)
        enlarge(index);
    struct index_slot *slot = slot_for(index, key);
    index->count += !slot->used;
    *slot = (struct index_slot){key, position, true};
}

void index_free(struct index *index) {
    free(index->slots);
    *index = (struct index){0};
}
