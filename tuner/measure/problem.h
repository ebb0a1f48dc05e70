/* The buffers for one size: guarded, filled on the GPU, with the reference's result beside them. */
#ifndef MEASURE_PROBLEM_H
#define MEASURE_PROBLEM_H

#include "measure/gpu.h"
#include "templates/verify/support_abi.h"

struct problem {
    struct size size;
    struct edge_case made_for;
    struct layout layouts[MAX_ARGUMENTS];
    bool shares[MAX_ARGUMENTS]; /* its memory has gaps, or other arrays, in it */
    struct support_buffer buffers[MAX_ARGUMENTS];
    uint64_t scalars[MAX_ARGUMENTS][MAX_SCALAR_BYTES / 8];
    /* Cold timing rotates through `sets` copies of the buffers. Checks use the first. */
    int sets, launches;
    size_t set_bytes, total_bytes;
    gpu_address memory;
    gpu_address notes; /* scratch memory that the reference has to itself, or 0 */
    size_t note_bytes;
    double longest_row; /* that the reference found, with offsets */
    bool skews; /* every other set has skewed indices, so that a time is that of both kinds */
    bool inputs_intact;
    bool strays; /* it is an edge case at which an index of the script is out of range */
    /* Only of the size that is being tuned. */
    gpu_address workspace, *workspaces; /* for a script's scratch buffers: the largest, and all */
    size_t workspace_bytes, workspace_count;
    bool probed, probed_each; /* `verify` has objected to all outputs unwritten, and to each */
};

static inline size_t buffer_bytes(const struct support_buffer *buffer) {
    return (size_t)buffer->count * (size_t)buffer->bytes;
}

/* Works out the layout; `timed` adds the copies for timing. */
bool problem_plan(struct gpu *gpu, const struct edge_case *wanted, bool timed,
                  struct problem **problem, gt_error *err);
bool problem_create(struct gpu *gpu, struct problem *problem, gt_error *err);
void problem_free(struct gpu *gpu, struct problem *problem);

/* Copies an array's fill, or the answer that a script stores for it, from its file or function. */
bool problem_upload(struct gpu *gpu, const struct problem *problem, size_t position, bool answer,
                    gt_error *err);
bool problem_support(struct gpu *gpu, enum support_entry entry, struct support_buffer buffer,
                     gpu_address report, gt_error *err);
/* Puts the first set as it must be before a launch: inputs filled, outputs poisoned. */
bool problem_restore(struct gpu *gpu, struct problem *problem, gt_error *err);
/* Refills what launches change and also read, in every set. */
bool problem_restore_inouts(struct gpu *gpu, const struct problem *problem, gt_error *err);
/* Copies an array of the first set to where its elements follow each other. */
bool problem_gather(struct gpu *gpu, const struct support_buffer *buffer, gpu_address to,
                    gt_error *err);
/* Runs gt_compare or gt_survey on each array, and waits for the reports. */
bool problem_inspect(struct gpu *gpu, const struct problem *problem, enum support_entry entry,
                     struct support_report *reports, gt_error *err);

#endif
