#include "measure/lease.h"

#include <stdatomic.h>
#include <sys/mman.h>

struct lease {
    atomic_flag taken;
    struct child worker;
    struct monitor monitor;
    atomic_size_t tuners;
    atomic_bool ended;
};

struct lease *lease_offer(struct child worker, const struct monitor *monitor) {
    struct lease *lease =
        mmap(NULL, sizeof *lease, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (lease == MAP_FAILED)
        return NULL;
    *lease = (struct lease){ATOMIC_FLAG_INIT, worker, *monitor, 0, false};
    return lease;
}

bool lease_take(struct lease *lease, struct child *worker, struct monitor *monitor) {
    if (lease->ended || atomic_flag_test_and_set(&lease->taken))
        return false;
    *worker = lease->worker;
    *monitor = lease->monitor;
    return true;
}

void lease_give_back(struct lease *lease, struct child *worker, struct monitor *monitor) {
    lease->monitor = *monitor;
    *worker = (struct child){0};
    *monitor = (struct monitor){.driver_release = monitor->driver_release};
    atomic_flag_clear(&lease->taken);
}

void lease_end(struct lease *lease) {
    lease->ended = true;
}

void lease_set_tuners(struct lease *lease, size_t count) {
    lease->tuners = count;
}

size_t lease_tuners(const struct lease *lease) {
    return lease->tuners;
}

void lease_free(struct lease *lease) {
    if (lease)
        munmap(lease, sizeof *lease);
}
