/* Tuners on one card take turns, since each would spoil the other's times. */
#ifndef MEASURE_TURN_H
#define MEASURE_TURN_H

#include "measure/bench.h"

/* Waits for the card, and gives the descriptor for turn_end: -1 if no lock is to be had. Tuners
 * that have one host count as one, and do not say that they wait for each other. */
bool turn_begin(const char *uuid, bool has_host, const struct bench_listener *listener, int *lock,
                gt_error *err);
void turn_end(int *lock);

/* Counts this process among the card's tuners until it closes the descriptor, which may be -1. */
int turn_announce(const char *uuid);
bool turn_has_rivals(int presence); /* which turn_announce gave */
/* Not from a process that has announced itself: closing any copy of the file would undo that. */
int turn_count_tuners(const char *uuid);

#endif
