// What the programs of parity.sh share. It puts the exported headers before each.
#include <gridtune.h>
#include <stdio.h>

#define REQUIRE(holds) require(holds, #holds)

static bool through_header;
static CUcontext context;

static void require(bool holds, const char *what) {
    if (!holds)
        exit((fprintf(stderr, "%s; the last error is: %s\n", what, gt_last_error()), 1));
}

static void start(const char *way) {
    through_header = !strcmp(way, "header");
    REQUIRE(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
}

static gt_kernel *load(const char *name, bool chained = false) {
    gt_db *db = nullptr;
    gt_kernel *kernel = nullptr;
    gt_options options = GT_OPTIONS_INIT;
    options.chained = chained;
    REQUIRE(!gt_open(nullptr, &db) && !gt_load(db, name, &options, &kernel));
    gt_close(db);
    return kernel;
}
