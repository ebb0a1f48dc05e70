/* A signature is the types of a kernel's arguments. A name has one current definition for each. */
#ifndef MODEL_SIGNATURE_H
#define MODEL_SIGNATURE_H

#include "model/job.h"

/* "f32,f32x4,i32". The caller frees it. */
char *signature_of(const struct argument *arguments, size_t count);
/* Whether a kernel has the `wanted` types, as in "T=f16,x=f32". Each name is an argument, or one of
 * the script's `types`, whose `bindings` are written in the same way. Fails if `wanted` is not. */
bool signature_matches(const char *wanted, const char *bindings, const struct argument *arguments,
                       size_t count, bool *matches, gt_error *err);
/* What `wanted` could say to choose this kernel. The caller frees it. */
char *signature_label(const char *bindings, const struct argument *arguments, size_t count);

#endif
