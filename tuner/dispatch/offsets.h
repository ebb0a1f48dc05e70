/* Whether steps of given lengths, each taken a limited number of times, can add up to a distance.
 * That tells strided arrays that share a byte from those that only interleave. */
#ifndef DISPATCH_OFFSETS_H
#define DISPATCH_OFFSETS_H

#include "model/contract.h"

/* Starts zeroed. The longest step comes first. */
struct offsets {
    int count;
    int64_t step[2 * MAX_RANK + 1], times[2 * MAX_RANK + 1];
};

static inline void offsets_add(struct offsets *offsets, int64_t step, int64_t times) {
    step = step < 0 ? -step : step;
    if (!step || times <= 0)
        return;
    int at = 0;
    while (at < offsets->count && offsets->step[at] > step)
        at++;
    if (at == offsets->count || offsets->step[at] < step) {
        for (int i = offsets->count++; i > at; i--) {
            offsets->step[i] = offsets->step[i - 1];
            offsets->times[i] = offsets->times[i - 1];
        }
        offsets->step[at] = step;
        offsets->times[at] = 0;
    }
    offsets->times[at] += times;
}

static inline bool offsets_search(const struct offsets *offsets, int first, int64_t distance,
                                  int *patience) {
    if (first == offsets->count || distance < 0)
        return distance == 0;
    int64_t rest = 0;
    for (int i = first + 1; i < offsets->count; i++)
        rest += offsets->step[i] * offsets->times[i];
    const int64_t step = offsets->step[first], most = distance / step;
    for (int64_t n = most < offsets->times[first] ? most : offsets->times[first];
         n >= 0 && distance - n * step <= rest; n--)
        if (--*patience < 0 || offsets_search(offsets, first + 1, distance - n * step, patience))
            return true;
    return false;
}

/* Views of one array leave a choice or two at each step. Strides so tangled that the search goes on
 * and on count as reaching it. */
static inline bool offsets_reach(const struct offsets *offsets, int64_t distance) {
    int patience = 1 << 16;
    return offsets_search(offsets, 0, distance, &patience);
}

#endif
