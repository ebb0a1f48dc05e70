/* The source of a user's own kernels. The functions are those of struct generator. */
#ifndef GENERATE_OWN_SOURCE_H
#define GENERATE_OWN_SOURCE_H

#include "generate/opened.h"

/* A reference may be one config of the same kernel. */
static inline const struct config *own_config(const struct job *job, bool of_reference,
                                              const struct config *config) {
    return of_reference && job->reference_config ? job->reference_config : config;
}

bool own_open(struct codegen *codegen, struct hash *hash, gt_error *err);
bool own_uses(const struct codegen *codegen, const char *parameter);
void own_emit(const struct codegen *codegen, const struct emission *emission,
              struct program *program);

#endif
