/* Shows what a run came to, on one GPU model or on several. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include "cli/cli.h"

/* Marks those that are acceptable, and fails if one is not. The JSON, which joins `signatures`, is
 * the first's; `listed` adds that of each under "devices". */
bool report_runs(struct args *args, struct run_result *results, size_t count, bool listed,
                 json_t *signatures, gt_error *err);

#endif
