/* Files of values for a buffer: raw little-endian bytes, or NumPy's .npy. */
#ifndef EXCHANGE_DATAFILE_H
#define EXCHANGE_DATAFILE_H

#include <stdio.h>

#include "base/hash.h"
#include "model/job.h"

struct datafile {
    FILE *file;
    const char *path;
    const struct type *type;
    int64_t start, count; /* the offset of the first value, and how many there are */
    bool in_pairs;        /* they are the parts of complex numbers */
};

/* Close it whether or not this succeeds. */
bool datafile_open(struct datafile *data, const char *path, const struct type *type, gt_error *err);
/* The file that fills an argument, which must hold the `count` values that `size` takes. */
bool datafile_open_fill(struct datafile *data, const struct job *job,
                        const struct argument *argument, int64_t count, struct size size,
                        gt_error *err);
/* Past the last value it goes on with the first. */
bool datafile_read(struct datafile *data, int64_t first, int64_t count, void *values,
                   gt_error *err);
void datafile_close(struct datafile *data);
bool datafile_digest(const char *path, const struct type *type, struct digest *digest,
                     gt_error *err);

#endif
