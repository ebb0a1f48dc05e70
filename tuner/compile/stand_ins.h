/* The headers that NVRTC lacks or cannot compile, and the files of templates/ that stand in for
 * them.
 *
 * A header that NVRTC is handed in memory wins over every file of that name: the user's own
 * "math.h", and the "limits" beside the headers of toolkits before 12.4. So the standard ones are
 * files too where they can be, in a folder that is searched after the user's. */
#ifndef COMPILE_STAND_INS_H
#define COMPILE_STAND_INS_H

#include <stdbool.h>

#include "base/hash.h"

struct stand_in {
    const char *header, *file;
    bool overrides; /* the toolkit has one of that name, for the host */
    bool is_basic;  /* stand-alone code does without it under NVRTC */
};

enum { MAX_STAND_INS = 48 };
extern const struct stand_in stand_ins[MAX_STAND_INS]; /* ends with a NULL header */

/* Of all their texts. Other releases may share the cache, and have other texts. */
struct digest stand_ins_digest(void);
/* A folder in the compile cache with those that override nothing, or NULL if it cannot be written.
 * The caller frees it. */
char *stand_ins_folder(void);

#endif
