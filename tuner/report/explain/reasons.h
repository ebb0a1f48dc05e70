/* Why one config is slower than another, as far as counts and stored times can say. There are no
 * hardware counters behind it, so where these do not explain a difference it says so. */
#ifndef REPORT_EXPLAIN_REASONS_H
#define REPORT_EXPLAIN_REASONS_H

#include "report/explain/launch_stats.h"

/* What the trials at one tuned size show together. */
struct evidence {
    const struct lookup *lookup;
    struct results *results;
    const struct size_results *at_size;
    const struct stored_trial **trials; /* beside that size's measurements */
    double launch_us;                   /* as in a bound */
    double enough_bytes;                /* in flight: latency times bandwidth; or 0 */
    double block_rate; /* per microsecond, if unlike grids stop at the same one; or 0 */
    struct pace *paces;
};

/* The results are of one size and device, with these trials. It all lasts as long as they do. */
struct evidence evidence_gather(const struct lookup *lookup, struct results *results,
                                const struct stored_trial *trials, size_t count, double launch_us);
const struct stored_trial *evidence_trial(const struct evidence *e,
                                          const struct measurement *measurement);
/* At the tuned size, of a config that passed. */
struct launch_stats evidence_launch_stats(const struct evidence *e,
                                          const struct measurement *measurement);
/* How `enough_bytes` comes about, in a sentence or two. */
void evidence_add_enough(const struct evidence *e, struct text *out);

struct reason {
    const char *cause; /* the first that was found; docs/reports.md lists them */
    const char *text;  /* a line for each, in which "it" is the slower config */
};

/* Both passed. */
struct reason reason_between(const struct evidence *e, const struct measurement *slower,
                             const struct measurement *faster);

#endif
