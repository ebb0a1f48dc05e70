/* A worker and its monitor, which the processes that are forked from their parent borrow in turn.
 * One that is never given back is not lent again, so no request is ever left half done. */
#ifndef MEASURE_LEASE_H
#define MEASURE_LEASE_H

#include "measure/monitor.h"

struct lease;

/* NULL if there is no memory to share. */
struct lease *lease_offer(struct child worker, const struct monitor *monitor);
/* False if another has them, or the lease has ended. */
bool lease_take(struct lease *lease, struct child *worker, struct monitor *monitor);
/* Leaves the caller with no children, but with what the monitor has told. */
void lease_give_back(struct lease *lease, struct child *worker, struct monitor *monitor);
void lease_end(struct lease *lease);
/* How many may want them. */
void lease_set_tuners(struct lease *lease, size_t count);
size_t lease_tuners(const struct lease *lease);
void lease_free(struct lease *lease);

#endif
