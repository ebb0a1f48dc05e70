/* Opens and closes all that a run works with. */
#ifndef RUN_OPENING_H
#define RUN_OPENING_H

#include "run/remarks.h"

/* Close it whether or not this succeeds. */
bool session_open(struct session *session, const char *db_path, struct standing_before *before,
                  gt_error *err);
void session_close(struct session *session);

#endif
