/* Decides which configs to try next. It sees points and times, never a GPU. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "search/pool.h"

/* A point and its time; a time of 0 is a failure. */
struct observation {
    uint64_t point;
    double time_us;
};

struct search;

struct strategy {
    const char *name;
    size_t batch; /* how many it proposes before it wants their times; 0 for no limit */
    /* Takes up to `wanted` untaken points with search_take. */
    bool (*propose)(struct search *search, size_t wanted, gt_error *err);
    void (*close)(void *state);
};

/* Set the first group of fields and zero the rest. */
struct search {
    const struct strategy *strategy;
    struct pool *pool;
    uint64_t seed;
    size_t budget; /* how many it will be asked for in all, or 0 if that is not known */
    /* Under a budget of time, what trying a point is expected to take, as a multiple of what the
     * usual one does; and the share of that time that is spent. Otherwise NULL and 0. */
    double (*expense)(void *context, uint64_t point);
    void *expense_context;
    double time_spent;

    struct observation *seen;
    size_t seen_count;
    struct hint *hints;
    size_t hint_count;
    uint64_t *proposed;
    size_t proposed_count;
    struct index taken;
    size_t cursor;
    void *state;
};

/* The times of the same kernel at another size or on another GPU. */
struct hint {
    struct observation *observations;
    size_t count;
};

void search_observe(struct search *search, uint64_t point, double time_us);
/* Takes over the observations. Give the most relevant first. */
void search_hint(struct search *search, struct observation *observations, size_t count);
/* How many proposals may wait for their times when the next batch is made. More keep more cores
 * compiling; as they are an eighth of the budget at most, the search is hardly the worse for it. */
size_t search_lead(const struct search *search, size_t batch);
/* Appends to `proposed`; fewer than `wanted` means that there are no more. */
bool search_propose(struct search *search, size_t wanted, gt_error *err);
void search_close(struct search *search);

/* For the strategies. */
bool search_is_taken(const struct search *search, uint64_t point);
void search_take(struct search *search, uint64_t point);

#endif
