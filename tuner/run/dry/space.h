/* A job's allowed configs on a card that is only imagined, which `check` and `emit` start from. */
#ifndef RUN_DRY_SPACE_H
#define RUN_DRY_SPACE_H

#include "generate/codegen.h"
#include "search/pool.h"

/* The caller sets the job, and the sizes if they are not the job's. */
struct dry {
    struct job *job;
    struct device device;
    struct label device_name;
    struct codegen codegen;
    const struct size *sizes;
    size_t size_count;
    struct size usual_size;
    struct pool pool;
};

/* Close it whether or not this succeeds. */
bool dry_open(struct dry *dry, int arch, bool chained, uint64_t seed, gt_error *err);
void dry_close(struct dry *dry);

#endif
