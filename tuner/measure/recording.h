/* Measurements in a file: gridtune's own recording, a Kernel Tuner cache, or T4 results. */
#ifndef MEASURE_RECORDING_H
#define MEASURE_RECORDING_H

#include <jansson.h>

#include "measure/bench.h"

struct recorded_cell {
    bool present;
    enum outcome outcome;
    double time_us, spread;
};

struct recorded_config {
    uint64_t point; /* in the recording's space */
    int registers, blocks_per_sm;
    struct recorded_cell *cells; /* by size */
};

/* What a file does not say is NULL or zero. */
struct recording {
    const char *path, *kernel;
    struct label card; /* names the file by its contents, where a run names its GPU */
    bool names_device;
    const char *fingerprint, *definition; /* only gridtune's own have these */
    struct device device;
    struct mode mode;
    struct space space;
    struct size *sizes;
    size_t size_count; /* at least one; a size of zero is not known */
    double *naive_us;  /* by size */
    struct recorded_config *configs;
    size_t config_count;
    struct arena arena;
};

/* Reads `text`, or if that is NULL the file. Free it whether or not this succeeds. */
bool recording_read(const char *path, const char *text, struct recording *recording, gt_error *err);
void recording_free(struct recording *recording);

/* Makes a job, with no code, out of a recording alone. It borrows from the recording. */
bool recording_job(const struct recording *recording, const char *name, struct job *job,
                   gt_error *err);
/* The job's space must be complete. Close the bench whether or not this succeeds. */
bool replay_open(const struct recording *recording, const struct codegen *codegen,
                 struct bench_listener listener, struct bench **bench, gt_error *err);

#endif
