/* What `run --recorded` has to tune. */
#ifndef CLI_RECORDED_H
#define CLI_RECORDED_H

#include "cli/cli.h"
#include "run/batches.h"

/* The job is the script's first combination of types, or the one that is replayed. It is left open
 * at any of them. All calls are checked before any is tuned. */
bool plan_recorded(struct args *args, struct job *job, const struct run_options *options,
                   struct batches *batches, gt_error *err);
/* Joins the last of the runs' objects to an earlier one, if they are of one series. */
void join_batches(json_t *signatures);

#endif
