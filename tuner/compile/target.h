/* The architectures that a script's flags name. One with a suffix, such as sm_90a, has instructions
 * that the plain one lacks, and is the target on the GPUs that can run it and on no others. */
#ifndef COMPILE_TARGET_H
#define COMPILE_TARGET_H

#include "cuda/nvrtc.h"
#include "model/job.h"

bool target_of_flag(const char *flag, struct target *target);
/* What the job is to be compiled for on a GPU of `arch`. */
struct target target_for_gpu(const struct job *job, int arch);
/* The same with no GPU. `asked` has an arch of 0 to leave it to the flags, and then to `otherwise`.
 */
struct target target_as_asked(const struct job *job, struct target asked, int otherwise);
/* A notice if the flags name targets and this is none of them, or NULL. The caller frees it. */
char *target_notice(const struct job *job, struct target target);

/* Opens NVRTC, and nvcc too if the job asks for it. Close `nvrtc` whether or not this succeeds. */
bool compilers_open(struct nvrtc *nvrtc, const struct job *job, int driver_version, int arch,
                    gt_error *err);
/* As it is recorded: "13.0", or "13.0 with nvcc 13.0.88". */
struct label compilers_version(const struct nvrtc *nvrtc);

#endif
