/* Trials in bulk, cut down to what a comparison needs. Call this inside a transaction. */
#ifndef DB_MEASUREMENTS_H
#define DB_MEASUREMENTS_H

#include "db/read.h"

struct measurement {
    double time_us; /* 0 if the trial failed, or its file has only costs */
    double cost;    /* what ranks it; 0 if it failed */
    float spread;
    unsigned variant : 31; /* a position in the `variants` that were passed */
    unsigned tied : 1;     /* the race found it as fast as the winner */
};

static inline bool measurement_passed(const struct measurement *measurement) {
    return measurement->cost > 0;
}

/* The live trials of one size, by ascending variant. `variants` are those of db_variants. */
size_t db_measurements(struct db *db, int64_t tuning_id, const struct stored_variant *variants,
                       size_t variant_count, struct arena *arena,
                       struct measurement **measurements);

struct attempt {
    enum outcome outcome;
    double cost;
    bool ordered;   /* false in a database that kept no order */
    bool estimated; /* its cost rests on energy that no final measured */
};

/* The same trials, in the order in which they were made. */
size_t db_attempts(struct db *db, int64_t tuning_id, struct arena *arena,
                   struct attempt **attempts);
/* All that is stored of one measurement, but for the state of the GPU. */
struct trial db_trial(struct db *db, int64_t tuning_id, int64_t variant_id, struct arena *arena);

#endif
