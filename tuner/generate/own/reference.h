/* Which tuning macros a user's reference kernels depend on. */
#ifndef GENERATE_OWN_REFERENCE_H
#define GENERATE_OWN_REFERENCE_H

#include "generate/opened.h"

/* Adds to `used` the macros that the reference's kernels name, themselves or
 * through what they use. */
void own_reference_macros(const struct codegen *codegen, const struct config *macros,
                          struct config *used);

#endif
