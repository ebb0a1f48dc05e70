/* Compiles a program through nvcc, which takes host code and the host's headers. */
#ifndef COMPILE_OFFLINE_H
#define COMPILE_OFFLINE_H

#include "compile/module.h"

/* On failure `out->log` says why. */
bool offline_compile(const struct nvcc *nvcc, struct target target, const struct codegen *codegen,
                     const char *source, const struct program *program, struct compiled *out);
/* What nvcc and the host's preprocessor print with -M and -v, for the space's first config. The
 * caller frees it. */
char *offline_survey(const struct nvcc *nvcc, const struct codegen *codegen);

#endif
