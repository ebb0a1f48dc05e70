/* A launch plan: the data from which anyone can work out a launch for any size. */
#ifndef MODEL_PLAN_H
#define MODEL_PLAN_H

#include "model/size.h"

struct plan {
    int64_t block[3];
    int64_t tile[3];    /* elements per block */
    int64_t grid[3];    /* if not zero, the grid itself, which ties the plan to one size */
    int64_t max_blocks; /* a cap on the grid's x, or 0 */
    int64_t waves;      /* if not zero, max_blocks is this many times the resident blocks */
    int64_t shared;     /* dynamic shared memory, in bytes */
};

static inline int64_t plan_threads(const struct plan *plan) {
    return plan->block[0] * plan->block[1] * plan->block[2];
}

/* The most blocks that a grid of waves has, which bounds a reduction's workspace. */
enum { PLAN_MAX_STRIDING_BLOCKS = 65536 };

/* Sets max_blocks for a card that holds `resident_blocks` of this kernel at once. */
static inline void plan_fit(struct plan *plan, int64_t resident_blocks) {
    const int64_t blocks = plan->waves * resident_blocks;
    if (blocks > 0)
        plan->max_blocks = blocks < PLAN_MAX_STRIDING_BLOCKS ? blocks : PLAN_MAX_STRIDING_BLOCKS;
}

static inline int64_t plan_blocks(const struct plan *plan, struct size size, int dimension) {
    if (plan->grid[0])
        return plan->grid[dimension];
    const int64_t tile = plan->tile[dimension], n = size.dim[dimension];
    if (tile <= 0) /* imported results have no plan */
        return 0;
    const int64_t blocks = n <= tile ? n > 0 : (n + tile - 1) / tile;
    const bool capped = dimension == 0 && plan->max_blocks && blocks > plan->max_blocks;
    return capped ? plan->max_blocks : blocks;
}

static inline bool plan_grid_fits(const int64_t grid[3]) {
    return grid[0] <= INT32_MAX && grid[1] <= 65535 && grid[2] <= 65535;
}

#endif
