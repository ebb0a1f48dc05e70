/* With $GRIDTUNE_RECORD, notes the calls that had no exact match, for `gridtune run --recorded`.
 * Trouble with the file fails no call: it only sets the thread's last error. */
#ifndef RUNTIME_RECORD_H
#define RUNTIME_RECORD_H

#include "db/lookup.h"
#include "gridtune.h"

struct recorder;

/* The process has one for each file, for good. It is NULL if the variable is not set. */
struct recorder *recorder_find(void);

/* Does nothing if the call has an exact match. */
void record_call(struct recorder *recorder, const struct lookup *lookup, const struct call *call);
/* The same call, but with other types than the lookup's. */
void record_retyped(struct recorder *recorder, const struct lookup *lookup, const struct call *call,
                    const gt_array *arrays);
/* A query for a kernel, types or a timing mode with no results. */
void record_unknown(struct recorder *recorder, const char *name, const gt_options *options,
                    struct size size);

#endif
