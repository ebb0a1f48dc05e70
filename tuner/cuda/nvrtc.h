/* NVRTC and the toolkit's headers, found at run time, so that one program serves CUDA 12 and 13. */
#ifndef CUDA_NVRTC_H
#define CUDA_NVRTC_H

#include "base/error.h"
#include "base/mem.h"
#include "cuda/symbols.h"

// clang-format off
#define NVRTC_CALLS(X)                                                                             \
    X(nvrtcVersion, "", (int *, int *))                                                            \
    X(nvrtcGetNumSupportedArchs, "", (int *))                                                      \
    X(nvrtcGetSupportedArchs, "", (int *))                                                         \
    X(nvrtcCreateProgram, "", (void **, const char *, const char *, int, const char *const *,      \
                               const char *const *))                                               \
    X(nvrtcDestroyProgram, "", (void **))                                                          \
    X(nvrtcAddNameExpression, "", (void *, const char *))                                          \
    X(nvrtcGetLoweredName, "", (void *, const char *, const char **))                              \
    X(nvrtcCompileProgram, "", (void *, int, const char *const *))                                 \
    X(nvrtcGetProgramLogSize, "", (void *, size_t *))                                              \
    X(nvrtcGetProgramLog, "", (void *, char *))                                                    \
    X(nvrtcGetCUBINSize, "", (void *, size_t *))                                                   \
    X(nvrtcGetCUBIN, "", (void *, char *))                                                         \
    X(nvrtcGetPTXSize, "", (void *, size_t *))                                                     \
    X(nvrtcGetPTX, "", (void *, char *))
// clang-format on

struct nvcc {
    const char *path;     /* NULL unless nvcc_find has found it */
    const char *identity; /* changes whenever its code may */
    struct label version;
};

struct nvrtc {
    NVRTC_CALLS(SYMBOL_FIELD)
    int version; /* 13000 for 13.0, as the driver counts */
    const char *path;
    int *archs; /* ascending */
    int arch_count;
    const char *headers;       /* the toolkit's include folder, or NULL */
    const char *header_search; /* where that was looked for */
    const char **folders;      /* all that hold the toolkit's headers */
    size_t folder_count;
    struct nvcc nvcc;
    struct arena arena;
};

/* Takes the first NVRTC whose code a driver of `driver_version` can load, and which has not dropped
 * `arch`, if there is such a one. For either, 0 takes any. */
bool nvrtc_open(struct nvrtc *nvrtc, int driver_version, int arch, gt_error *err);
void nvrtc_close(struct nvrtc *nvrtc);
/* The folder of the toolkit whose nvcc is on PATH, or NULL. */
const char *toolkit_on_path(struct nvrtc *nvrtc);
struct label cuda_version_label(int version);

/* What to compile for: machine code, or PTX that the driver finishes. */
struct target {
    int arch;
    bool ptx;
    char suffix; /* the a of sm_90a, or 0 */
};

/* Reads sm_90, sm_90a, compute_100f, 90 or 9.0. */
bool target_parse(const char *text, struct target *target);
struct label target_label(struct target target);

/* Machine code for `wanted`, or, if `or_ptx` and the GPU is newer than NVRTC, the newest PTX. */
bool nvrtc_target(const struct nvrtc *nvrtc, struct target wanted, bool or_ptx,
                  struct target *target, gt_error *err);

#endif
