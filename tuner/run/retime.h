/* Verifies and times the stored winners again, to see whether a new driver or compiler has made
 * them slower. It writes nothing to the database. */
#ifndef RUN_RETIME_H
#define RUN_RETIME_H

#include "run/options.h"

/* The binary that applications launch feels only the driver. Compiled again, it feels both. */
enum build { BUILD_STORED, BUILD_RECOMPILED, BUILD_COUNT };

/* From the best to the worst. */
enum retime_status { RETIME_FASTER, RETIME_SAME, RETIME_SLOWER, RETIME_SKIPPED, RETIME_FAILED };

struct retimed {
    struct series series;
    struct tuning tuning;
    const char *config; /* JSON */
    struct trial before;
    struct stored_toolchain then, now;
    struct trial builds[BUILD_COUNT]; /* with no plans; one that was not tried is zero */
    int measurements;
    double limit; /* the share by which a time may differ from that before */
    bool verified;
    const char *skipped; /* why it could not be tried, or NULL */
};

/* The caller sets the first three, and zeroes the rest. Each call adds to the winners. */
struct retiming {
    const struct series *series; /* those to look among */
    size_t series_count;
    double threshold; /* the limit, or a negative number for one that follows from the noise */

    const char *device_name; /* once a GPU was found */
    struct retimed *winners;
    size_t count;
    struct arena arena;
};

/* The winners that the job has on this GPU's model, at the sizes and in the mode of `options`. */
bool retime(struct job *job, struct db *db, const struct run_options *options,
            struct run_listener listener, struct retiming *retiming, gt_error *err);
double retimed_change(const struct retimed *winner, enum build build); /* 0.03 is 3% more time */
enum retime_status retimed_status(const struct retimed *winner);
void retiming_free(struct retiming *retiming);

#endif
