/* Tunes on every GPU of this machine at once, with one process for each.
 *
 * Cards of one model share the screening of each size. The first of them then races the finals. */
#ifndef RUN_MULTI_GPU_MULTI_GPU_H
#define RUN_MULTI_GPU_MULTI_GPU_H

#include "run/run.h"

/* Starts zeroed. It has a result for each model whose run ended well, even if another's failed. */
struct multi_gpu_result {
    struct run_result *models;
    size_t model_count;
};

bool multi_gpu_tune(struct job *job, const char *db_path, const struct run_options *options,
                    struct run_listener listener, struct multi_gpu_result *result, gt_error *err);
void multi_gpu_result_free(struct multi_gpu_result *result);

#endif
