/* Finds the divisors in a script's code that a whole row shares, so that they are inverted once. */
#ifndef GENERATE_SOURCE_DIVISORS_H
#define GENERATE_SOURCE_DIVISORS_H

#include "generate/source/uses.h"

struct marking {
    bool (*is_shared)(const void *context, const char *name); /* by all elements of a row */
    const void *context;
    const char *before, *after; /* what goes round each such divisor */
};

/* Whether it found any. The new text lasts as long as `arena`. */
bool divisors_mark(struct snippet *code, const struct marking *marking, struct arena *arena);

#endif
