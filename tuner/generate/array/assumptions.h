/* A variant's domain in words, for the comment above its kernel. */
#ifndef GENERATE_ARRAY_ASSUMPTIONS_H
#define GENERATE_ARRAY_ASSUMPTIONS_H

#include "base/expand.h"
#include "generate/array/problem.h"

/* Appends to the list "remarks". */
void assumptions_describe(const struct problem *p, const struct domain *domain,
                          struct scope *scope);

#endif
