/* Describes a point by numbers that a model can compare. It reads values, never their names. */
#ifndef SEARCH_FEATURES_H
#define SEARCH_FEATURES_H

#include "model/config.h"

/* One way for two points to differ. A difference of 1 or more is a complete one. */
struct feature {
    size_t axis;
    float *by_position;
    double weight;  /* how much it is expected to matter, before any time is known */
    double favour;  /* the score that a 1 is expected to have over a 0 */
    size_t partner; /* a second axis, if `by_partner` is set, whose number is added */
    float *by_partner;
};

struct features {
    const struct space *space;
    struct feature *items;
    size_t count;
};

void features_open(struct features *features, const struct space *space);
void features_of(const struct features *features, uint64_t point, float *row);
/* The score that a row is expected to have when nothing is known of the kernel. */
double features_favour(const struct features *features, const float *row);
void features_close(struct features *features);

#endif
