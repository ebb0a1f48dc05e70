/* The calls at which an array variant is checked besides the tuned one: the ends of its domain,
 * sizes that leave its tiles part full, and arrays with gaps and offsets. They follow from its
 * plan. */
#ifndef GENERATE_ARRAY_EDGE_CASES_H
#define GENERATE_ARRAY_EDGE_CASES_H

#include "generate/array/problem.h"
#include "generate/generator.h"

/* `may_be_empty` if the reference copes with rows of no elements. */
size_t edge_cases_list(const struct problem *p, struct size tuned, const struct plan *plan,
                       bool may_be_empty, struct edge_case *cases);

#endif
