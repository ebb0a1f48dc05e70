#include "compile/limits.h"

#include "base/mem.h"
#include "base/process.h"

/* A timeout may be meant for kernels that hang, and be shorter than any compile. */
enum { LEAST_PATIENCE_S = 3, USUAL_PATIENCE_S = 600, REFERENCE_PATIENCE = 4 };

struct compile_limits limits_of(int jobs) {
    const int cores = core_count(), all = MIN(jobs > 0 ? jobs : cores, MAX_JOBS - 2);
    /* Two cores are often two threads of one, and then slow each other down. */
    return (struct compile_limits){.jobs = all,
                                   .first_jobs = jobs > 0 ? all : MIN(all, MAX(cores / 2, 2))};
}

void limits_learn(struct compile_limits *limits, double variant_s) {
    limits->variant_s = limits->variant_s > 0 ? (limits->variant_s + variant_s) / 2 : variant_s;
}

/* Under a budget the first result must come soon, and it needs the reference. Otherwise all of them
 * must, and a brief reference is not to push a full program back a round. */
bool limits_has_room(const struct compile_limits *limits, int programs, int references) {
    if (limits->budget_s <= 0)
        return programs < limits->jobs;
    return !programs ||
           programs + references < (limits->variant_s > 0 ? limits->jobs : limits->first_jobs);
}

/* A program gives nothing until it is done, so it may take only a tenth of a budget. */
static size_t most_in_batch(const struct compile_limits *limits) {
    if (limits->budget_s <= 0)
        return MAX_BATCH;
    const double fitting = limits->variant_s > 0 ? limits->budget_s / 10 / limits->variant_s : 1;
    return (size_t)MAX(1, MIN(fitting, MAX_BATCH));
}

/* As many variants to a program as still gives every core the same number of programs. Of many
 * cores one is left to the support kernels and the worker, since two programs that share a core end
 * long after the rest. */
size_t limits_batch_size(const struct compile_limits *limits, size_t queued) {
    const size_t jobs = (size_t)(limits->jobs - (limits->jobs >= 8)),
                 per_job = MAX((queued + jobs - 1) / jobs, 1);
    const size_t most = most_in_batch(limits), rounds = (per_job + most - 1) / most;
    return (per_job + rounds - 1) / rounds;
}

/* The variants of a program that runs late are tried again alone, so it need not get all their
 * time.
 */
double limits_patience_s(const struct compile_limits *limits, enum subject subject, size_t count) {
    if (limits->timeout_s <= 0 || subject == SUBJECT_SUPPORT)
        return USUAL_PATIENCE_S;
    return MAX(limits->timeout_s, LEAST_PATIENCE_S) *
           (subject == SUBJECT_REFERENCE ? REFERENCE_PATIENCE : (double)MIN(count, 3));
}
