/* A size to propose schedules for, and the proposals so far. */
#ifndef GENERATE_ARRAY_WORKLOAD_H
#define GENERATE_ARRAY_WORKLOAD_H

#include "dispatch/call.h"
#include "generate/array/nest.h"

struct workload {
    const struct problem *problem;
    const struct device *device;
    const struct call *call;
    const struct space *space;
    bool has_space; /* of the script's own */
    struct schedule *offers;
    size_t count;
};

static inline int64_t workload_extent(const struct workload *w, unsigned dims) {
    return extents_product(&w->call->extents, dims);
}

static inline int64_t workload_rows(const struct workload *w) {
    return workload_extent(w, w->problem->all & ~w->problem->reduced);
}

/* By Little's law, the bytes that an SM must have in flight to keep its part of the memory busy. */
static inline int workload_sm_bytes(const struct workload *w) {
    enum { LATENCY_NS = 700 };
    return doubling_for((int64_t)w->device->peak_gbps * LATENCY_NS / MAX(w->device->sm_count, 1),
                        16 << 10, 128 << 10);
}

/* The same of a thread, if the SM runs a quarter of those that it can. At least four wide loads. */
static inline int workload_thread_bytes(const struct workload *w) {
    return doubling_for(4 * workload_sm_bytes(w) / MAX(w->device->threads_per_sm, 1024), 64, 128);
}

/* Whether the script's space has only exact shapes, so that no variant need serve other calls. */
bool workload_is_exact(const struct workload *w);
struct loop_nest workload_nest(const struct workload *w, struct schedule s);
/* Whether it can be built, and is right for the layout to be tuned. */
bool workload_suits(const struct workload *w, struct schedule s);
/* False if the space has no config for it. */
bool workload_config(const struct workload *w, struct schedule s, struct config *config);
/* With whatever settings the script's own space has in the place of the schedule's. */
void workload_offer(struct workload *w, struct schedule s);

/* The ways to cut rows into vectors: as the tuned ones lie, and for rows that lie anywhere. */
struct cuts {
    struct schedule whole, lenient;
    bool peels; /* the tuned rows get wider vectors from the latter */
    struct schedule best, other;
};
struct cuts workload_cuts(const struct workload *w, struct schedule base);

#endif
