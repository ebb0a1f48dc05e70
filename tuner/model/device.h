/* A GPU model. Name, architecture, SM count and memory identify it; a card adds its UUID. */
#ifndef MODEL_DEVICE_H
#define MODEL_DEVICE_H

#include <stdint.h>

#include "base/error.h"

/* Where a device's results came from. The three never mix, and are preferred in this order. */
enum origin { ORIGIN_MEASURED, ORIGIN_REPLAYED, ORIGIN_IMPORTED };
extern const char *const origin_names[];

/* A number that is not known is 0. */
struct device {
    const char *name;
    int arch; /* 90 for sm_90 */
    int sm_count;
    int64_t memory_bytes, l2_bytes;
    double peak_gbps; /* from the memory clock and bus width */
    int threads_per_sm, shared_per_block;
    enum origin origin;
    int64_t id; /* its row in the database */
};

/* Rounded, because drivers set aside slightly different amounts. */
static inline int64_t device_memory_gib(const struct device *device) {
    return (device->memory_bytes + (1 << 29)) >> 30;
}

bool device_same_model(const struct device *a, const struct device *b);
bool device_is_index(const char *selector);
/* Finds the model that `name` is part of: the whole name wins, then whole words. Of several
 * entries for that model it takes the first. ERROR_NO_RESULT if there is none. */
bool device_match(const struct device *devices, size_t count, const char *name, size_t *found,
                  gt_error *err);
/* How unlike two models are, by architecture, SM count, L2 and bandwidth. */
double device_distance(const struct device *a, const struct device *b);

#endif
