/* Measurements in a file: gridtune's own recording, a Kernel Tuner cache, or T4 results. */
#ifndef EXCHANGE_RECORDING_H
#define EXCHANGE_RECORDING_H

#include <jansson.h>

#include "model/config.h"
#include "model/device.h"
#include "model/trial.h"

struct recorded_cell {
    bool present;
    enum outcome outcome;
    double time_us, spread; /* a file with another objective may have no times */
    double cost;            /* above zero, and the lower the better; 0 if the objective is time */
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
    const char *objective;                /* what its tuner minimised or maximised, unless time */
    bool maximised; /* the highest of the file's values became the lowest cost */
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

#endif
