/* The check that a user's kernel takes what its script passes. */
#ifndef GENERATE_OWN_SIGNATURE_H
#define GENERATE_OWN_SIGNATURE_H

#include "generate/program.h"

/* What templates/verify/signature.cu needs for one of the steps. */
void own_describe_signature(const struct job *job, const struct own_step *step, bool alone,
                            struct scope *scope);
/* The same for the __constant__ arrays, which a reference need not have. */
void own_describe_constants(const struct job *job, struct scope *scope);

#endif
