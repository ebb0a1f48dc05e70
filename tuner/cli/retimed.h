/* Shows what `retime` came to. */
#ifndef CLI_RETIMED_H
#define CLI_RETIMED_H

#include "cli/cli.h"
#include "run/retime.h"

/* There is at least one winner. It fails unless all are right, and none is slower. */
bool report_retiming(struct args *args, const struct retiming *retiming, gt_error *err);

#endif
