/* Reads a kernel's local headers into its source, so that one text stands for all of its code: in
 * the definition's hash, in `emit` and in `export`. The compiler reads the files themselves. */
#ifndef GENERATE_INCLUDES_H
#define GENERATE_INCLUDES_H

#include "model/job.h"

/* The caller frees the result. */
bool includes_expand(const struct job *job, const struct snippet *source, char **expanded,
                     gt_error *err);
/* Adds an #include for each outside header of an expanded source that can be read before it all.
 * With `if_found`, one that is missing is left to fail at the user's own line. */
void includes_leading(const char *expanded, bool if_found, struct text *out);

#endif
