/* Says in words why a card cannot run a step. */
#ifndef CUDA_STEPS_H
#define CUDA_STEPS_H

#include "cuda/driver.h"
#include "cuda/launch.h"

/* Whether CUDA allows its blocks at all, which is known before anything is compiled. */
bool plan_check_blocks(const struct plan *plan, gt_error *err);
/* Fills in `fit` for its function. A step that the card cannot run is an ERROR_NO_RESULT. */
bool step_fit(const struct driver *driver, const struct device *card, const struct step *step,
              struct fit *fit, gt_error *err);

#endif
