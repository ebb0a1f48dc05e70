/* Splits the configs of a space among shards, or among cards. Configs are split and not sizes, so
 * that each is compiled once, and a single size is shared as well as many. */
#ifndef RUN_SHARE_H
#define RUN_SHARE_H

#include "base/index.h"

/* Zeroed, it is the whole. */
struct share {
    uint64_t index, count;
};

/* Each `count` neighbours are dealt out one each, from a scattered start. So the shares are even,
 * and none is tied to one value of a parameter. */
static inline bool share_has(struct share share, uint64_t point) {
    return share.count < 2 ||
           (point % share.count + scatter(point / share.count) % share.count) % share.count ==
               share.index;
}

/* Numbers the points of one share without gaps, so that they can be split again. */
static inline uint64_t share_renumber(struct share share, uint64_t point) {
    return share.count < 2 ? point : point / share.count;
}

/* The shares' parts add up to `total`. */
static inline size_t share_of(struct share share, size_t total) {
    return share.count < 2 ? total : total / share.count + (share.index < total % share.count);
}

#endif
