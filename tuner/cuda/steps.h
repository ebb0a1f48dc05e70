/* Fits the steps of a plan to a card, and launches them: the same for a trial as for an
 * application.
 */
#ifndef CUDA_STEPS_H
#define CUDA_STEPS_H

#include "cuda/driver.h"
#include "dispatch/list.h"

/* One step's kernel on one card. */
struct fit {
    void *function;
    int registers, blocks_per_sm;
    int64_t resident; /* blocks on the whole card */
};

/* Whether CUDA allows its blocks at all, which is known before anything is compiled. */
bool plan_check_blocks(const struct plan *plan, gt_error *err);
/* Fills in `fit` for its function. A step that the card cannot run is an ERROR_NO_RESULT. */
bool step_fit(const struct driver *driver, const struct device *card, const struct step *step,
              struct fit *fit, gt_error *err);

struct launch {
    const struct contract *contract;
    const struct plan *plan;
    const struct fit *fits; /* by step */
    gpu_address scratch;
    void *stream;
    bool chained;
    bool can_wait;           /* the code is for sm_90 or later */
    const struct list *list; /* for steps that take one; NULL is the call's own arrays */
};

/* Returns the driver's code. The grids must fit. */
int steps_launch(const struct driver *driver, const struct launch *launch, const struct call *call);

#endif
