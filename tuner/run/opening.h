/* Opens and closes all that a run works with. */
#ifndef RUN_OPENING_H
#define RUN_OPENING_H

#include "run/session.h"

/* Close it whether or not this succeeds. */
bool session_open(struct session *session, const char *db_path, gt_error *err);
/* The part of that which needs no database: the bench, the series' description and the compilers.
 */
bool session_open_bench(struct session *session, gt_error *err);
void session_close(struct session *session);

#endif
