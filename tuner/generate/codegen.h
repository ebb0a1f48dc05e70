/* From a job and a config to CUDA source and its launch, whichever generator the job has. */
#ifndef GENERATE_CODEGEN_H
#define GENERATE_CODEGEN_H

#include "generate/opened.h"

/* Checks what only a generator can, and sets the job's contract. */
bool codegen_check(struct job *job, bool chained, gt_error *err);
/* The same, and completes the job's space for the device. */
bool codegen_open(struct codegen *codegen, struct job *job, const struct device *device,
                  bool chained, gt_error *err);
void codegen_close(struct codegen *codegen);

static inline bool job_has_code(const struct job *job) {
    return job->generator->emit;
}

/* Makes room in the job's space for these sizes' own variants, if its generator has such. */
void job_admit_sizes(struct job *job, const struct size *sizes, size_t count);
/* An argument's elements at a size. */
bool job_count(const struct job *job, size_t position, struct size size, int64_t *count,
               gt_error *err);
/* Whether a reference in Lua has room for all the buffers. If not, it is an ERROR_NO_RESULT. */
bool job_fits_lua(const struct job *job, struct size size, gt_error *err);
/* The launch plan of a variant, or with `of_reference` that of the reference kernel. */
bool job_plan(const struct job *job, bool of_reference, const struct config *config,
              const struct device *device, struct size size, struct plan *plan, gt_error *err);
/* Whether the config is one of the space's variants at this size. */
bool job_allows(const struct job *job, const struct config *config, const struct device *device,
                struct size size, bool *allowed, gt_error *err);
/* The same as far as the script's constraint goes. */
bool job_constraint(const struct job *job, const struct config *config, const struct device *device,
                    struct size size, bool *allowed, gt_error *err);
int job_width(const struct job *job, const struct config *config);
uint64_t job_complexity(const struct job *job, uint64_t point);
/* Whether an output's elements may be a step off the reference's at a rounding boundary. */
bool job_may_step(const struct job *job, const struct argument *argument);
/* Whether a parameter's first value is built into the reference. */
bool job_reference_reads(const struct job *job, const char *parameter);

/* Configs with one key have the same code, and configs of one family can share a program. */
struct digest codegen_key(const struct codegen *codegen, const struct config *config);
struct digest codegen_family(const struct codegen *codegen, const struct config *config);
/* Whether the user's code may do something else on another architecture. */
bool codegen_reads_arch(const struct codegen *codegen);

void codegen_variants(const struct codegen *codegen, const struct config *configs, size_t count,
                      struct program *program);
void codegen_reference(const struct codegen *codegen, const struct config *config,
                       struct program *program);
void codegen_support(const struct codegen *codegen, struct program *program);
/* One variant as a file for people, which NVRTC and nvcc both compile. It needs nothing else
 * unless it `names_headers` of include/gridtune. */
void codegen_standalone(const struct codegen *codegen, const struct config *config,
                        bool names_headers, struct program *program);
/* The same in the textbook form, which not every generator has. */
bool codegen_plain(const struct codegen *codegen, const struct config *config,
                   struct program *program, gt_error *err);

#endif
