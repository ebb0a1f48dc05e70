/* GPU models, and whose results one takes: its own, else those of the most similar one that was
 * measured. Exported headers hold this file, as they do model/contract.h. */
#ifndef MODEL_SIMILARITY_H
#define MODEL_SIMILARITY_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Where a device's results came from. The three never mix, and are preferred in this order. */
enum origin { ORIGIN_MEASURED, ORIGIN_REPLAYED, ORIGIN_IMPORTED };

/* A GPU model. Name, architecture, SM count and memory identify it. What is not known is 0. */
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

static inline bool device_same_model(const struct device *a, const struct device *b) {
    return strcmp(a->name, b->name) == 0 && a->arch == b->arch && a->sm_count == b->sm_count &&
           device_memory_gib(a) == device_memory_gib(b);
}

/* Whether `source` holds that GPU's own measurements. */
static inline bool device_is_own(const struct device *source, const struct device *gpu) {
    return source->origin == ORIGIN_MEASURED && device_same_model(source, gpu);
}

/* Not knowing counts as one. */
static inline double doublings_apart(double a, double b) {
    return a > 0 && b > 0 ? fabs(log2(a / b)) : 1;
}

/* How unlike two models are, by architecture, SM count, L2 and bandwidth. */
static inline double device_distance(const struct device *a, const struct device *b) {
    const int majors = a->arch / 10 - b->arch / 10;
    const double architecture =
        a->arch && b->arch ? 1.5 * fabs((double)majors) + 0.5 * (a->arch != b->arch) : 3;
    return architecture + doublings_apart(a->sm_count, b->sm_count) +
           doublings_apart(a->peak_gbps, b->peak_gbps) +
           0.5 * doublings_apart((double)a->l2_bytes, (double)b->l2_bytes);
}

/* The least wins. It is under 1e4. */
static inline double borrowing_cost(const struct device *source, const struct device *gpu) {
    return device_is_own(source, gpu) ? -1
                                      : device_distance(source, gpu) + 2e3 * (int)source->origin;
}

#endif
