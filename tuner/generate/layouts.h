/* Tuning for the strides of recorded calls, in place of the script's.
 *
 * A variant's code depends on which dimension each array has innermost, and on which run on into
 * the next: the *order*. Where that is not the script's, configs have one more parameter that names
 * it, so they are other variants of the same definition. */
#ifndef GENERATE_LAYOUTS_H
#define GENERATE_LAYOUTS_H

#include "model/job.h"

/* Of a job that codegen_check has seen. The layout has its size and strides; this finds whether
 * they are the script's own, and else their order. It fails if no launch could have them. */
bool layout_examine(const struct job *job, struct given_layout *layout, struct arena *arena,
                    gt_error *err);
/* They have one order, and different sizes. Call it once, before the job is tuned. */
void job_take_layouts(struct job *job, const struct given_layout *layouts, size_t count);
/* For the generator's `space`. */
bool layouts_add_axis(struct job *job, gt_error *err);

#endif
