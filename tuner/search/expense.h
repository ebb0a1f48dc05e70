/* Learns how many seconds something takes for each point of a space, such as compiling it: a
 * Bayesian regression of their logarithm on the ranks of numbers and on the choices of words. */
#ifndef SEARCH_EXPENSE_H
#define SEARCH_EXPENSE_H

#include "model/config.h"

struct expense {
    const struct space *space;
    struct expense_term *terms[CONFIG_MAX_SETTINGS]; /* for each axis, one to a value */
    double *weights, *covariance;
    size_t weight_count;
};

/* Until it has learned better, a middling point takes `usual_s`, and a parameter's largest value
 * `growth` times as long as its smallest. */
void expense_open(struct expense *expense, const struct space *space, double usual_s,
                  double growth);
void expense_learn(struct expense *expense, uint64_t point, double seconds);
double expense_of(const struct expense *expense, uint64_t point);
void expense_close(struct expense *expense); /* it may be zeroed, and is then */

#endif
