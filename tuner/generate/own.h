/* What the files of the generator for a user's own kernels share. */
#ifndef GENERATE_OWN_H
#define GENERATE_OWN_H

#include <string.h>

#include "generate/codegen.h"

/* A reference may be one config of the same kernel. */
static inline const struct config *own_config(const struct job *job, bool of_reference,
                                              const struct config *config) {
    return of_reference && job->reference_config ? job->reference_config : config;
}

bool own_open(struct codegen *codegen, struct hash *hash, gt_error *err);
bool own_uses(const struct codegen *codegen, const char *parameter);
void own_emit(const struct codegen *codegen, const struct emission *emission,
              struct program *program);

/* own_reference.c: adds to `used` the macros that the reference's kernels name, themselves or
 * through what they use. */
void own_reference_macros(const struct codegen *codegen, const struct config *macros,
                          struct config *used);

/* own_signature.c: what templates/verify/signature.cu needs for one of the steps. */
void own_describe_signature(const struct job *job, const struct own_step *step, bool alone,
                            struct scope *scope);
/* The same for the __constant__ arrays, which a reference need not have. */
void own_describe_constants(const struct job *job, struct scope *scope);

#endif
