/* Joins databases. The sources are first gathered in a scratch file, one at a time, since SQLite
 * attaches only a few at once; that file then enters the target in one transaction. */
#ifndef DB_MERGE_H
#define DB_MERGE_H

#include "db/read.h"

/* A size of a series that the merge added to. */
struct merged_size {
    int64_t tuning_id, series_id;
    const char *kernel, *types, *signature, *objective, *device, *mode;
    enum origin origin;
    struct size size;
    bool has_final;
    bool final_saw_all; /* the latest final was raced among just the trials that are live now */
    int64_t winner_id;  /* that final's, until it is judged */
    bool lacks_shards;  /* it has fewer trials than all shards of its run would have made */
    bool settled;
    bool accepted; /* its series, in any of the files */
};

/* A live trial that passed. */
struct entrant {
    int64_t variant_id;
    double cost;
    uint64_t complexity;
    enum standing placing; /* in the final of its own run */
    bool in_last_final, on_last_card, launchable;
    enum standing standing; /* for the judge to set */
};

/* Sets the size's winner_id and settled, and the standings. */
typedef void merge_judge(struct merged_size *size, struct entrant *entrants, size_t count);

/* A definition whose results are there, but do not answer, because another was tuned later. */
struct merged_rival {
    const char *kernel, *types, *definition, *current;
};

/* Callers that name no types get another signature than they did. */
struct merged_default {
    const char *kernel, *device, *was, *is;
};

/* Starts zeroed. */
struct merge_result {
    int64_t new_trials;
    struct merged_size *sizes;
    size_t size_count;
    struct merged_rival *rivals;
    size_t rival_count;
    struct merged_default *defaults;
    size_t default_count;
    struct arena arena;
};

bool db_merge(const char *target, const char *const *sources, size_t count, merge_judge *judge,
              struct merge_result *result, gt_error *err);
void merge_result_free(struct merge_result *result);

#endif
