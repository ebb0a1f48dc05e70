#include "run/variants.h"

#include <stdlib.h>

struct variant *variants_at(struct variants *variants, uint64_t point) {
    size_t position = variants->count;
    if (!index_find(&variants->by_point, point, &position)) {
        const struct variant variant = {.point = point, .number = position + 1};
        *PUSH(variants->items, variants->count) = mem_copy(&variant, sizeof variant);
        index_put(&variants->by_point, point, position);
    }
    return variants->items[position];
}

struct variant *variants_stored(const struct variants *variants, int64_t id) {
    size_t position = 0;
    return index_find(&variants->by_id, (uint64_t)id, &position) ? variants->items[position] : NULL;
}

void variants_set_id(struct variants *variants, struct variant *variant, int64_t id) {
    variant->id = id;
    index_put(&variants->by_id, (uint64_t)id, variant->number - 1);
}

void variants_recall(struct variants *variants, struct db *db, const struct series *series,
                     const struct space *space) {
    struct arena arena = {0};
    struct stored_variant *stored = NULL;
    const size_t count = db_variants(db, series, &arena, &stored);
    for (size_t i = 0; i < count; i++) {
        struct config config;
        uint64_t point = 0;
        db_config(db, stored[i].config, &arena, &config);
        if (!space_point(space, &config, &point))
            continue;
        struct variant *variant = variants_at(variants, point);
        space_config(space, point, &config);
        if (!text_equal(arena_own(&arena, config_json(&config)), stored[i].config))
            continue; /* 1 and 1.0 are equal, but not as macros */
        variant->has_code = stored[i].has_code;
        variants_set_id(variants, variant, stored[i].id);
    }
    arena_free(&arena);
}

void variants_free(struct variants *variants) {
    for (size_t i = 0; i < variants->count; i++)
        free(variants->items[i]);
    free(variants->items);
    index_free(&variants->by_point);
    index_free(&variants->by_id);
}
