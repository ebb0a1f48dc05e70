/* Trials in bulk, cut down to what a comparison needs. Call this inside a transaction. */
#ifndef DB_SURVEY_H
#define DB_SURVEY_H

#include "db/read.h"

struct reading {
    double time_us; /* 0 if the trial failed */
    double cost;    /* what ranks it */
    float spread;
    unsigned variant : 31; /* a position in the `variants` that were passed */
    unsigned tied : 1;     /* the race found it as fast as the winner */
};

/* The live trials of one size, by ascending variant. `variants` are those of db_variants. */
size_t db_readings(struct db *db, int64_t tuning_id, const struct stored_variant *variants,
                   size_t variant_count, struct arena *arena, struct reading **readings);

#endif
