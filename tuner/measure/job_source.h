/* How a worker that was forked before a job was read can read it too. */
#ifndef MEASURE_JOB_SOURCE_H
#define MEASURE_JOB_SOURCE_H

#include "model/job.h"

struct job_source {
    bool (*load)(const struct job_source *, struct job *, gt_error *);
    void (*close)(struct job *);
    const void *origin; /* which is older than the worker */
    size_t combination;
};

#endif
