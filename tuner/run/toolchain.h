/* A run's compiling. No compiler starts until there is something new, so a rerun is quick. */
#ifndef RUN_TOOLCHAIN_H
#define RUN_TOOLCHAIN_H

#include "measure/bench.h"
#include "run/variants.h"

/* The caller sets the first four, and zeroes the rest. */
struct toolchain {
    const struct codegen *codegen;
    struct bench *bench;
    int jobs;
    struct compiler_options options;

    struct nvrtc nvrtc;
    struct target target;
    struct label version;      /* NVRTC's; empty until it is loaded */
    struct compiler *compiler; /* NULL until there is something to compile, or if there never is */
    bool started;
    const struct code *support, *reference;
    uint64_t reference_point;
};

/* Loads NVRTC if that is not done. False if there is none, which is no error here. */
bool toolchain_find(struct toolchain *toolchain);
bool toolchain_start(struct toolchain *toolchain, gt_error *err); /* unless that is done */
bool toolchain_request(struct toolchain *toolchain, struct variant *variant, gt_error *err);
bool toolchain_wait(struct toolchain *toolchain, const struct code *code, gt_error *err);
/* Ends the compiles that are under way. No code may be asked for or used after it. */
void toolchain_stop(struct toolchain *toolchain);
/* Waits for the reference and the support kernels. */
bool toolchain_ready(struct toolchain *toolchain, gt_error *err);
void toolchain_close(struct toolchain *toolchain);

#endif
