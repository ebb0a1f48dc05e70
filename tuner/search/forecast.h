/* What a fitted Gaussian process expects of many untried rows, and how sure it is. */
#ifndef SEARCH_FORECAST_H
#define SEARCH_FORECAST_H

#include "search/gp.h"

struct forecast {
    const struct gp *gp;
    float *rows;
    float *means, *variances; /* by row */

    struct lanes *columns; /* the rows, block by block and turned, so that loops vectorise */
    struct lanes *shares;  /* by block, then by scored or assumed row: the deviation it explains */
    size_t blocks, depth, max_depth;
};

/* `assumptions` is how often forecast_assume may be called. */
void forecast_open(struct forecast *forecast, const struct gp *gp, const float *rows, size_t count,
                   size_t assumptions);
/* Supposes that a row will score as expected, which leaves less to learn from those like it. */
void forecast_assume(struct forecast *forecast, size_t row);
void forecast_close(struct forecast *forecast);

#endif
