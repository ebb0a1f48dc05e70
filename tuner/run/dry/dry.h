/* What can be done with a job and no GPU: check it whole, or write out one variant. */
#ifndef RUN_DRY_DRY_H
#define RUN_DRY_DRY_H

#include "compile/target.h"
#include "run/options.h"

enum { DRY_DEFAULT_ARCH = 90 };

struct check_options {
    const struct size *sizes; /* or NULL for the job's */
    size_t size_count;
    struct target target; /* as for target_as_asked */
    int jobs;
    bool chained;
    struct budget budget;
    uint64_t seed;
};

struct compile_failure {
    const char *config; /* the first that failed so; NULL for the reference */
    const char *diagnosis;
    size_t count;
};

/* Starts zeroed. */
struct check_result {
    struct target target;
    size_t variants;
    bool estimated; /* the space is too large to count */
    size_t compiled, failed;
    size_t dropped;            /* before compiling, for a launch that the target does not allow */
    const char *first_dropped; /* its config, and why */
    const char *short_grid;    /* a config whose grid seems to leave elements out, and how */
    bool reference_failed;
    const char **warnings; /* the compiler's, about the user's code */
    size_t warning_count;
    struct compile_failure *failures;
    size_t failure_count;
    struct arena arena;
};

bool dry_check(struct job *job, const struct check_options *options, struct run_listener listener,
               struct check_result *result, gt_error *err);
void check_result_free(struct check_result *result);

struct emit_options {
    /* As for config_parse, or NULL; what it omits comes from the simplest variant that fits. */
    const char *settings;
    struct target target;
    bool chained, plain, standalone;
};

bool dry_emit(struct job *job, const struct emit_options *options, struct text *source,
              gt_error *err);

#endif
