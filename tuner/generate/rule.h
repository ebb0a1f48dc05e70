/* Finds out what ties a config to the sizes and the GPU for which its script was asked. */
#ifndef GENERATE_RULE_H
#define GENERATE_RULE_H

#include "model/job.h"

/* `sizes` are those at which the config may have trials, and there is at least one. */
struct rule rule_find(const struct job *job, const struct config *config,
                      const struct device *device, const struct size *sizes, size_t size_count);

#endif
