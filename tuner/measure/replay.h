/* The bench that answers from a recording. What the recording lacks is not tried at all. */
#ifndef MEASURE_REPLAY_H
#define MEASURE_REPLAY_H

#include "exchange/recording.h"
#include "measure/bench.h"

/* Makes a job, with no code, out of a recording alone. It borrows from the recording. */
bool recording_job(const struct recording *recording, const char *name, struct job *job,
                   gt_error *err);
/* The job's space must be complete, and `sizes` are the run's, in order. Close the bench whether or
 * not this succeeds. */
bool replay_open(const struct recording *recording, const struct codegen *codegen,
                 const struct size *sizes, size_t size_count, struct bench_listener listener,
                 struct bench **bench, gt_error *err);

#endif
