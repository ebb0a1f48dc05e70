/* Which stream has which workspace. A stream runs its launches in order, so one serves them all.
 * Callers hold a lock. */
#ifndef DISPATCH_LEASES_H
#define DISPATCH_LEASES_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. A handle is given out again once its stream is destroyed, or its thread has ended,
 * perhaps with work still pending; an id never is. */
struct lease {
    uintptr_t handle;
    uint64_t id; /* 0 if it is not known, as during a capture */
    bool lapsed; /* its stream is gone */
};

/* How many streams get a workspace for a script's scratch buffers: as many as fit in 256 MiB. */
static inline int leases_affordable(int64_t bytes) {
    const int64_t count = ((int64_t)256 << 20) / bytes;
    return count > 16 ? 16 : count < 2 ? 2 : (int)count;
}

/* -1 if all are taken. */
static inline int lease_find(struct lease *leases, int count, uintptr_t handle, uint64_t id) {
    int vacant = -1;
    for (int i = 0; i < count; i++) {
        struct lease *lease = &leases[i];
        if (lease->handle == handle && !lease->lapsed) {
            lease->id = lease->id ? lease->id : id;
            if (!id || lease->id == id)
                return i;
            lease->lapsed = true;
        }
        vacant = vacant < 0 && !lease->handle ? i : vacant;
    }
    if (vacant >= 0) {
        leases[vacant].handle = handle;
        leases[vacant].id = id;
    }
    return vacant;
}

static inline bool leases_have_lapsed(const struct lease *leases, int count) {
    bool lapsed = false;
    for (int i = 0; i < count; i++)
        lapsed = lapsed || leases[i].lapsed;
    return lapsed;
}

/* Only once all work on the GPU has ended. */
static inline void leases_reclaim(struct lease *leases, int count) {
    const struct lease vacant = {0, 0, false};
    for (int i = 0; i < count; i++)
        leases[i] = leases[i].lapsed ? vacant : leases[i];
}

#endif
