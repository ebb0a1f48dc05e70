/* A space against the axes that its generator understands. */
#ifndef GENERATE_AXES_H
#define GENERATE_AXES_H

#include "generate/generator.h"

const struct axis_rule *axes_find(const struct job *job, const char *name); /* or NULL */
/* These check the values, and put words in their one spelling. */
bool axes_check_space(struct job *job, gt_error *err);
bool axes_check_config(const struct job *job, struct config *config, gt_error *err);
/* Sets each axis that the config omits to its first word, or 1. */
void axes_add_defaults(const struct job *job, struct config *config);
/* As space_place. A config from before a shortlist's space gained an axis has its default there. */
bool axes_place(const struct job *job, struct config foreign, uint64_t *point);

/* For a generator's `space`. Each leaves alone an axis that the script has. */
bool axes_add(struct job *job, const char *name, const struct value *values, size_t count,
              gt_error *err);
bool axes_add_doublings(struct job *job, const char *name, int low, int high, gt_error *err);

int config_number(const struct config *config, const char *name, int otherwise);
int config_word(const struct config *config, const char *name, const char *const *words);

#endif
