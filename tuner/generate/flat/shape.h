/* The axes that map and reduce share: their checks, their defaults, and what a setting of them (a
 * shape) means for the launch. The functions are those of struct generator. */
#ifndef GENERATE_SHAPE_H
#define GENERATE_SHAPE_H

#include "generate/generator.h"

enum cache_hint { HINT_NONE, HINT_STREAMING, HINT_STREAMING_LOADS, HINT_BYPASS_L1 };

struct shape {
    int elems_per_thread, vector_width, block_size, waves;
    bool grid_stride, contiguous;
    enum cache_hint hint;
};

struct shape shape_of(const struct config *config);
/* Whether all elements meet in one result, through scratch memory. */
static inline bool gathers(const struct job *job) {
    return job->contract.scratch_bytes > 0;
}

extern const struct axis_rule shape_axes[];
extern const char *const shape_probes[];
bool shape_check_space(const struct job *job, gt_error *err);
bool shape_check_value(const struct job *job, const char *axis, int64_t value, gt_error *err);
bool shape_space(struct job *job, const struct device *device, gt_error *err);
bool shape_offers(const struct job *job, const struct config *config);
bool shape_adopt(const struct job *job, const struct config *given, struct config *config,
                 gt_error *err);
bool shape_plan(const struct job *job, bool of_reference, const struct config *config,
                const struct device *device, struct size size, struct plan *plan, gt_error *err);
size_t shape_edge_cases(const struct job *job, struct size tuned, const struct plan *plan,
                        int width, struct edge_case *cases);
int shape_width(const struct config *config);
uint64_t shape_complexity(const struct config *config);

/* All but the plan. */
#define SHAPE_GENERATOR                                                                            \
    .axes = shape_axes, .probes = shape_probes, .space = shape_space,                              \
    .edge_cases = shape_edge_cases, .offers = shape_offers, .adopt = shape_adopt,                  \
    .width = shape_width, .complexity = shape_complexity, .chains = true, .streams = true

#endif
