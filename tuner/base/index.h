/* A hash table from 64-bit keys to positions in an array that its owner keeps. */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct index {
    struct index_slot *slots;
    size_t count, capacity;
};

bool index_find(const struct index *index, uint64_t key, size_t *position); /* may be NULL */
void index_put(struct index *index, uint64_t key, size_t position);
void index_free(struct index *index);

/* SplitMix64: scatters a key, and so also makes a seeded sequence out of a counter. */
static inline uint64_t scatter(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

#endif
