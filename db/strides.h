/* A call's strides as they are stored and recorded: a JSON array with an item for each argument,
 * which is null where that is dense, as in [[96,1],null]. Equal layouts have equal texts. */
#ifndef DB_STRIDES_H
#define DB_STRIDES_H

#include "dispatch/layout.h"

/* It is empty for a kernel that takes no strides. The caller frees it. */
char *strides_json(const struct contract *contract, const struct call *call);
struct marks strides_marks(const struct contract *contract, struct size size, const char *json);

#endif
