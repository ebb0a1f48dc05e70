/* The keys under which compiled code is cached, and the source that a key stands for. See cache.h
 * for the two parts of a key. */
#ifndef COMPILE_KEY_H
#define COMPILE_KEY_H

#include "compile/limits.h"
#include "cuda/nvrtc.h"
#include "generate/codegen.h"

/* Only variants come several to a program. */
void subject_program(const struct codegen *codegen, enum subject subject,
                     const struct config *configs, size_t count, struct program *program);

/* Of all that shapes the code, but for its source. */
struct hash key_toolchain(const struct nvrtc *nvrtc, struct target target);
/* Its place in the cache, which a search can ask of many configs without writing their source. */
struct digest key_slot(struct hash toolchain, const struct codegen *codegen, enum subject subject,
                       const struct config *config);
struct label key_of(struct digest slot, const struct codegen *codegen, enum subject subject,
                    const struct config *config);

#endif
