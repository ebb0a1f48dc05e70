#pragma once

#include "../apps/device.cuh"
#include "gridtune.h"

#define GT(call) check((call) == GT_OK || !puts(gt_last_error()), #call, __FILE__, __LINE__)

inline gt_kernel *load(const char *name, bool chained = false) {
    gt_db *db;
    gt_kernel *kernel;
    gt_options options = GT_OPTIONS_INIT;
    options.chained = chained;
    GT(gt_open(nullptr, &db));
    GT(gt_load(db, name, &options, &kernel));
    gt_close(db);
    return kernel;
}
