/* Compiles one program into a packed module, with NVRTC or through nvcc. */
#ifndef COMPILE_BUILD_H
#define COMPILE_BUILD_H

#include "compile/module.h"

/* Compiles in this process. `keys` has one entry per variant. On failure `out` is the log.
 * `codegen` is NULL for gridtune's own kernels. */
bool build_module(const struct nvrtc *nvrtc, struct target target, const struct codegen *codegen,
                  const struct program *program, const struct label *keys, struct text *out);

#endif
