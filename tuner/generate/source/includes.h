/* Reads local headers into the code that includes them, so that one text stands for all of it: in
 * the definition's hash, in `emit` and in `export`. The compiler reads the files themselves. */
#ifndef GENERATE_INCLUDES_H
#define GENERATE_INCLUDES_H

#include "generate/opened.h"

/* Does so for every piece of the job's code, and sets the codegen's fields for it. */
bool includes_open(struct codegen *codegen, struct job *job, gt_error *err);
/* The header that a flag puts before all code, or NULL. */
const char *includes_forced_by(const char *flag);
/* Adds an #include for each outside header of an expanded source that can be read before it all.
 * With `if_found`, one that is missing is left to fail at the user's own line. */
void includes_leading(const struct job *job, const char *expanded, bool if_found, struct text *out);

#endif
