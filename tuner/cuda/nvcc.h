/* Finds nvcc, and runs it in a folder of its own. */
#ifndef CUDA_NVCC_H
#define CUDA_NVCC_H

#include "base/process.h"
#include "cuda/nvrtc.h"

/* Sets nvrtc->nvcc to the first whose code a driver of `driver_version` can load; 0 takes any. */
bool nvcc_find(struct nvrtc *nvrtc, int driver_version, gt_error *err);

/* A temporary folder. A process outside the caller's group removes it once the caller and all that
 * it ran there have gone, so that it goes even if they are killed. */
struct workshop {
    struct text folder;
    struct child janitor;
};

/* Close it whether or not this succeeds. */
bool workshop_open(struct workshop *workshop, gt_error *err);
void workshop_close(struct workshop *workshop);

/* Runs words[0] with no shell, in the workshop if there is one, and adds what it prints to `log`.
 * nvcc hands its arguments to a shell, so none may hold a user's text. */
bool nvcc_run(const char *const *words, const struct workshop *workshop, struct text *log);

#endif
