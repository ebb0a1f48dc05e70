/* From a job and a config to CUDA source, for templates and for a user's own kernels alike. */
#ifndef GENERATE_CODEGEN_H
#define GENERATE_CODEGEN_H

#include "model/job.h"

/* One translation unit. Starts zeroed. */
struct program {
    struct text source;
    char **kernels; /* C++ expressions that name them */
    size_t kernel_count;
};

void program_free(struct program *program);

struct codegen {
    const struct job *job;
    bool chained;
    /* The job's fingerprint, the headers that it includes and the code that its template gives. */
    struct digest definition;
    char *expanded; /* an own kernel's source with its local headers in place */
    char *expanded_reference;
};

/* Checks what only a generator can. */
bool codegen_check(struct job *job, bool chained, gt_error *err);
/* Checks the job, and completes a template's space for the device. */
bool codegen_open(struct codegen *codegen, struct job *job, const struct device *device,
                  bool chained, gt_error *err);
void codegen_close(struct codegen *codegen);

/* Whether the config is one of the space's variants at this size. */
bool codegen_allows(const struct codegen *codegen, const struct config *config,
                    const struct device *device, struct size size, bool *allowed, gt_error *err);
/* The launch plan of a variant, or with `of_reference` that of the reference kernel. */
bool codegen_plan(const struct codegen *codegen, bool of_reference, const struct config *config,
                  const struct device *device, struct size size, struct plan *plan, gt_error *err);
int codegen_width(const struct codegen *codegen, const struct config *config);
uint64_t codegen_complexity(const struct codegen *codegen, uint64_t point);

/* Configs with one key have the same code, and configs of one family can share a program. */
struct digest codegen_key(const struct codegen *codegen, const struct config *config);
struct digest codegen_family(const struct codegen *codegen, const struct config *config);

void codegen_variants(const struct codegen *codegen, const struct config *configs, size_t count,
                      struct program *program);
void codegen_reference(const struct codegen *codegen, const struct config *config,
                       struct program *program);
void codegen_support(struct program *program);
/* One variant as a file for people, which NVRTC and nvcc both compile unaided. */
void codegen_standalone(const struct codegen *codegen, const struct config *config,
                        struct program *program);

#endif
