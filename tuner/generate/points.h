/* The points of a space that a generator's short list stands for. */
#ifndef GENERATE_POINTS_H
#define GENERATE_POINTS_H

#include "generate/generator.h"

/* Adds to the list each setting that suits the size, with every combination of the script's own
 * parameters; or with a `centre` those next to it, with its own. A point may come twice. The caller
 * frees the list. */
bool points_list(const struct job *job, const struct device *device, struct size size,
                 const struct config *centre, uint64_t **points, size_t *count, gt_error *err);

#endif
