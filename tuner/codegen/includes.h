/* Reads a kernel's local headers into its source, so that one text stands for all of its code: in
 * the definition's hash, in `emit` and in `export`. The compiler reads the files themselves. */
#ifndef CODEGEN_INCLUDES_H
#define CODEGEN_INCLUDES_H

#include "model/job.h"

/* The caller frees the result. */
bool includes_expand(const struct job *job, const struct snippet *source, char **expanded,
                     gt_error *err);
/* Adds the toolkit headers that `source` includes before any other directive. */
void includes_leading(const struct job *job, const struct snippet *source, struct text *out);
/* The standard headers that NVRTC lacks, NULL-terminated. */
extern const char *const standard_headers[];

#endif
