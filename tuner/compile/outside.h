/* What a compile reads that the script alone does not show: the headers that only the compiler's
 * own search finds, as through CPATH or from inside the toolkit, and nvcc's variables. */
#ifndef COMPILE_OUTSIDE_H
#define COMPILE_OUTSIDE_H

#include "generate/codegen.h"

/* Adds to an open codegen's definition those of them that are the user's, if any. The toolkit's and
 * the host's headers go into its `system`, so that an upgrade of theirs retires no result. Without
 * a compiler it adds nothing. `driver_version` is as for nvrtc_open. */
bool outside_count(struct codegen *codegen, int driver_version, gt_error *err);

#endif
