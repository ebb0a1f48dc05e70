/* The points of a space that a generator's short list stands for. */
#ifndef GENERATE_POINTS_H
#define GENERATE_POINTS_H

#include "generate/generator.h"

/* Adds to the list each setting that suits the size, with every combination of the script's own
 * parameters. A point may come twice. The caller frees the list. */
bool points_list(const struct job *job, const struct device *device, struct size size,
                 uint64_t **points, size_t *count, gt_error *err);
bool points_include(const struct job *job, const struct config *config, const struct device *device,
                    struct size size, bool *included, gt_error *err);

#endif
