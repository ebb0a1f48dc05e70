/* What remote.c asks of worker.c. A request is a command and its operands. Each reply begins with
 * an error kind and a message; a failed reply has nothing after them.
 *
 *   (on start)                            -> driver version, count, (card, name)...
 *   START ordinal                            no reply, so that the context starts meanwhile
 *   ADMIT pid, source, its texts          -> whether it now works for that tuner and its job
 *   LOAD id, key, entries, image             no reply; the image is empty if `key` was sent before
 *   FINISH                                   no reply; the size's graphs are freed meanwhile
 *   PREPARE size                          -> why it is skipped, or ""
 *   EXPECT reference's point              -> trial, detail, telling, why not
 *   VERIFY id, plan, width, point         -> trial, detail, the plan as fitted
 *   SAMPLE count, (id, plan)...           -> trial, detail, time...
 *   OPEN_METER                            -> nothing more
 *   METER id, plan, seconds to settle     -> trial, detail, draw */
#ifndef MEASURE_PROTOCOL_H
#define MEASURE_PROTOCOL_H

#include "measure/job_source.h"
#include "model/job.h"
#include "model/trial.h"

enum command { START, ADMIT, LOAD, FINISH, PREPARE, EXPECT, VERIFY, SAMPLE, OPEN_METER, METER };

/* Kernels are numbered by candidate, after those of templates/verify/support.cu, which share one.
 */
enum { KERNEL_SUPPORT, KERNEL_REFERENCE };
enum support_entry {
    SUPPORT_RESTORE,
    SUPPORT_COMPARE,
    SUPPORT_SURVEY,
    SUPPORT_PAVE,
    SUPPORT_GATHER,
    SUPPORT_COUNT_CHANGES
};

struct worker_setup {
    const struct job *job;
    struct mode mode;
};

/* The context is a worker_setup. */
void worker_serve(int socket, void *context);

#endif
