/* The axes that the templates understand: their checks, their defaults, and what a setting of them
 * (a shape) means for the launch. Every other axis is a constant for the script's own code. */
#ifndef GENERATE_SHAPE_H
#define GENERATE_SHAPE_H

#include "model/job.h"

enum cache_hint { HINT_NONE, HINT_STREAMING, HINT_STREAMING_LOADS, HINT_BYPASS_L1 };

struct shape {
    int elems_per_thread, vector_width, block_size, waves;
    bool grid_stride, contiguous;
    enum cache_hint hint;
};

bool shape_is_axis(const char *name);
/* Checks a template's space, and puts its words in their one spelling. */
bool shape_check_space(struct job *job, gt_error *err);
/* Fills in what the script omits. */
bool shape_complete_space(struct job *job, const struct device *device, gt_error *err);
/* The same checks for one config, which need not be in the space. */
bool shape_check_config(const struct job *job, struct config *config, gt_error *err);

/* Sets the axes that the config omits to their defaults. */
void shape_add_defaults(struct config *config);
struct shape shape_of(const struct config *config);
/* False for combinations that mean nothing, or the same as another. */
bool shape_is_distinct(const struct job *job, const struct config *config);
struct plan shape_plan(const struct job *job, const struct shape *shape);
struct plan shape_naive_plan(const struct job *job);
/* Among configs that tie, the lowest wins. */
uint64_t shape_complexity(const struct shape *shape);

#endif
