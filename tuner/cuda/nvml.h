/* NVIDIA's management library, which knows a card's clocks and who else is on it. It is optional.
 */
#ifndef CUDA_NVML_H
#define CUDA_NVML_H

#include "base/text.h"
#include "cuda/symbols.h"

#define NVML_CALLS(X)                                                                              \
    X(nvmlInit, "_v2", (void))                                                                     \
    X(nvmlSystemGetDriverVersion, "", (char *version, unsigned length))                            \
    X(nvmlDeviceGetHandleByUUID, "", (const char *uuid, void **card))                              \
    X(nvmlDeviceGetClockInfo, "", (void *card, int clock, unsigned *mhz))                          \
    X(nvmlDeviceGetUtilizationRates, "", (void *card, unsigned *percents))                         \
    X(nvmlDeviceGetComputeRunningProcesses, "_v3", (void *card, unsigned *count, void *processes))

struct nvml {
    NVML_CALLS(SYMBOL_FIELD)
    int (*clock_reasons)(void *card, unsigned long long *reasons); /* or NULL */
    int (*energy)(void *card, unsigned long long *millijoules);    /* or NULL */
    struct label driver_release;
};

/* What a card will not tell stays zero. */
struct nvml_reading {
    int sm_mhz, memory_mhz;
    int processes;
    bool idle, throttled;
};

bool nvml_open(struct nvml *nvml);
void *nvml_card(const struct nvml *nvml, const char *uuid); /* or NULL */
struct nvml_reading nvml_read(const struct nvml *nvml, void *card);
/* Reads the counter of all that the card has used. False if it has none. */
bool nvml_energy(const struct nvml *nvml, void *card, unsigned long long *millijoules);

#endif
