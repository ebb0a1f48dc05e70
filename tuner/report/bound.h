/* What limits a kernel at a tuned size. It is inferred from times and bytes, not from counters. */
#ifndef REPORT_BOUND_H
#define REPORT_BOUND_H

#include "db/lookup.h"

struct bound {
    const char *name; /* docs/reports.md lists them */
    const char *reason;
    double launch_us; /* the smallest tuned size's time, if that is little more; else 0 */
};

struct bound bound_at(const struct lookup *lookup, const struct size_info *size_info,
                      struct arena *arena);

#endif
