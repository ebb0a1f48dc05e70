/* The table of strategies. */
#ifndef SEARCH_STRATEGIES_H
#define SEARCH_STRATEGIES_H

#include "search/search.h"

bool strategy_find(const char *name, const struct strategy **strategy, gt_error *err);

#endif
