/* The GPUs in this machine, and which of them a user means. */
#ifndef CUDA_CARDS_H
#define CUDA_CARDS_H

#include "base/mem.h"
#include "cuda/driver.h"

struct card {
    struct device model;
    struct label uuid;
    int ordinal;
};

bool card_describe(const struct driver *driver, int ordinal, struct arena *arena, struct card *card,
                   gt_error *err);
/* At least one, or ERROR_NO_GPU. */
bool cards_list(const struct driver *driver, struct arena *arena, struct card **cards,
                size_t *count, gt_error *err);
/* `selector` is an index, part of a name, or NULL for the first card. */
bool cards_select(const struct card *cards, size_t count, const char *selector, size_t *chosen,
                  gt_error *err);

#endif
