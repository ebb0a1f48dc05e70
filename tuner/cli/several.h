#ifndef CLI_SEVERAL_H
#define CLI_SEVERAL_H

#include "cli/cli.h"

typedef bool run_of_one(struct args *args, const struct bench *host, gt_error *err);

/* Has `run` take each operand by itself, several at once and in their order. With `shares`, they
 * get a host; see remote_host. */
bool run_several(struct args *args, run_of_one *run, bool shares, gt_error *err);

#endif
