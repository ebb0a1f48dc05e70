/* What a run is asked to do, and what it reports. */
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include "db/read.h"
#include "measure/replay.h"
#include "run/share.h"

/* A space of up to this many variants is raced whole; a larger one gets the default budget. */
enum { RUN_EXHAUSTIVE_LIMIT = 1000, RUN_DEFAULT_BUDGET = 200 };

struct budget {
    size_t evaluations; /* new ones per size, or 0 */
    double seconds;     /* for the whole run, or 0 */
    double cutoff_s; /* with those, when the whole command abandons its work; see budget/pace.h */
};

struct run_options {
    const struct size *sizes; /* or NULL for the job's */
    size_t size_count;
    struct remote_options gpu;
    const struct recording *recording; /* replays this instead of using a GPU */
    struct budget budget;
    const char *strategy; /* or NULL to choose by the space */
    uint64_t seed;
    int jobs;
    double compile_timeout_s; /* of a variant, or 0 if the user gave none */
    bool force, refine;
    struct share shard, card; /* the cards of one model split their shard again */
    bool screening_only;      /* another run races the finals */
    bool finals_only;         /* it tries no new config, but at the sizes that `refine` adds */
    bool more_signatures;     /* follow in this command, and share its time */
};

struct progress {
    struct size size;
    size_t size_number, size_count;
    bool sizes_are_over;
    const char *activity;
    size_t done, total;      /* the total is 0 if it is not known */
    double budget_s, left_s; /* of a budget of time, or 0 */
};

struct run_listener {
    void (*notice)(const char *text);
    void (*progress)(const struct progress *progress);
};

struct size_result {
    struct size size;
    const char *layout;    /* a recorded call's strides, or NULL */
    size_t evaluated;      /* in this run */
    const char *skipped;   /* why it was not tuned, or NULL */
    bool empty;            /* because the space allows nothing at this size */
    bool recalled;         /* it had trials that still count */
    bool idle;             /* because none of the work was this run's */
    int64_t winner_before; /* or 0 */
    bool raced;            /* so `winner_before` may have been replaced */
    bool failed;           /* no config of the space passed */
};

/* Starts zeroed, and is filled in as far as the run got. */
struct run_result {
    struct series series;
    struct size_result *sizes;
    size_t size_count;
    bool of_shard, finals_only, acceptable; /* for the caller to set; see accept.h */
    struct arena arena;
};

#endif
