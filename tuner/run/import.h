/* Stores files of results as they are, without a race. */
#ifndef RUN_IMPORT_H
#define RUN_IMPORT_H

#include "measure/replay.h"

struct import {
    struct recording recording;
    struct job job;     /* from recording_job */
    size_t trial_count; /* set by import_all */
};

/* All of them or none. A size at which every config failed is an error. */
bool import_all(const char *db_path, struct import *imports, size_t count, gt_error *err);

#endif
