/* One tuning run: it schedules the compiles and the trials of every size, and records them.
 * They answer only once they are accepted; see accept.h. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "run/options.h"

/* What can be refused before a GPU is looked for. run_tune does this too. */
bool run_check(const struct job *job, const struct run_options *options, gt_error *err);
bool run_tune(struct job *job, const char *db_path, const struct run_options *options,
              struct run_listener listener, struct run_result *result, gt_error *err);
void run_result_free(struct run_result *result);

#endif
