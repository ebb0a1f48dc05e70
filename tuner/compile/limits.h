/* How many compilers run, how many variants each gets, and for how long. It sees only numbers. */
#ifndef COMPILE_LIMITS_H
#define COMPILE_LIMITS_H

#include "base/text.h"

enum subject { SUBJECT_VARIANT, SUBJECT_REFERENCE, SUBJECT_SUPPORT };

/* A program has a fixed cost of some five small kernels, which ten variants spread well enough. */
enum { MAX_BATCH = 10, MAX_JOBS = 256 };

struct compile_limits {
    int jobs, first_jobs;
    double timeout_s, budget_s; /* the user's, or 0 */
    double variant_s;           /* what one has lately taken; 0 until one has compiled */
};

struct compile_limits limits_of(int jobs); /* 0 means one per core */
void limits_learn(struct compile_limits *limits, double variant_s);
/* Whether another program may start beside so many of variants, and so many references. */
bool limits_has_room(const struct compile_limits *limits, int programs, int references);
size_t limits_batch_size(const struct compile_limits *limits, size_t queued);
double limits_patience_s(const struct compile_limits *limits, enum subject subject, size_t count);

#endif
