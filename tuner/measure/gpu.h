/* The worker's side of the GPU: its context, and the kernels that it has been sent. */
#ifndef MEASURE_GPU_H
#define MEASURE_GPU_H

#include "base/index.h"
#include "cuda/cards.h"
#include "cuda/steps.h"
#include "generate/codegen.h"
#include "measure/protocol.h"

struct kernel {
    void *module, *functions[MAX_STEPS];
    char *trouble; /* why it cannot be launched at all */
    struct plan plan;
    struct fit fits[MAX_STEPS];
    struct plan proven; /* the plan with which it passed the awkward sizes */
    int proven_rank;    /* and in how many dimensions */
    double single_us;   /* one launch at this size, roughly; 0 if not known */
    void *train;        /* a graph of `launches` launches at this size */
    int launches;
};

struct gpu {
    const struct job *job;
    struct mode mode;
    uint64_t reference_point; /* the config that the reference was built with */
    uint64_t point;           /* of the variant that is being verified */
    struct driver driver;
    struct card card;
    void *stream;
    gpu_address reports, workspace, flush;
    size_t flush_bytes;
    struct kernel *kernels;
    size_t kernel_count;
    void **modules, **events;
    size_t module_count, event_count;
    struct index module_by_key, first_failure_by_module; /* the second has a kernel's id */
    struct problem *problem, **edges;
    size_t edge_count;
    struct text detail;   /* of the latest failed trial */
    enum telling telling; /* of the reference at the size being tuned */
    struct text blindness;
};

#define GPU(gpu, err, ...) DRIVER(&(gpu)->driver, err, __VA_ARGS__)

void gpu_tailor_driver(void); /* before it is opened */
bool gpu_start(struct gpu *gpu, gt_error *err);
/* Undoes that, but leaves the context and the kernels. */
void gpu_stop(struct gpu *gpu);
/* Frees all that is left after that, but for the context. */
void gpu_unload(struct gpu *gpu);
/* `entries` has one name to a line. */
bool gpu_load(struct gpu *gpu, size_t id, uint64_t key, const char *entries, const char *image,
              gt_error *err);
/* Fits the kernel's plan to this card. If it cannot run, the trial says why. */
bool gpu_fit(struct gpu *gpu, struct kernel *kernel, struct size size, struct trial *trial,
             gt_error *err);
bool gpu_record(struct gpu *gpu, size_t event, gt_error *err);
bool gpu_elapsed_us(struct gpu *gpu, size_t first_event, double *us, gt_error *err);
bool gpu_wait(struct gpu *gpu, gt_error *err);
bool gpu_download(struct gpu *gpu, void *to, gpu_address from, size_t bytes, gt_error *err);
bool gpu_upload(struct gpu *gpu, gpu_address to, const void *from, size_t bytes, gt_error *err);
/* Fails the trial, and is true: the worker itself is fine. */
bool gpu_reject(struct gpu *gpu, struct trial *trial, enum outcome outcome, const char *format, ...)
    PRINTF_LIKE(4);

#endif
