/* GPU models by name. model/similarity.h has the struct. */
#ifndef MODEL_DEVICE_H
#define MODEL_DEVICE_H

#include "base/error.h"
#include "model/similarity.h"

extern const char *const origin_names[];

bool device_is_index(const char *selector);
/* Finds the model that `name` is part of: the whole name wins, then whole words. Of several
 * entries for that model it takes the first. ERROR_NO_RESULT if there is none. */
bool device_match(const struct device *devices, size_t count, const char *name, size_t *found,
                  gt_error *err);
/* The same, but a measured model with those whole words wins over any from a file. */
bool device_match_measured(const struct device *devices, size_t count, const char *name,
                           size_t *found, gt_error *err);

#endif
