#include "cuda/nvml.h"

#include "base/mem.h"

#define SYMBOL_ROW(name, suffix, parameters) {#name suffix, offsetof(struct nvml, name)},
static const struct symbol symbols[] = {NVML_CALLS(SYMBOL_ROW)};

/* One call, under its new name and its old one. */
static const struct symbol reason_symbols[] = {
    {"nvmlDeviceGetCurrentClocksEventReasons", offsetof(struct nvml, clock_reasons)},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(struct nvml, clock_reasons)},
};

static const struct symbol energy_symbol = {"nvmlDeviceGetTotalEnergyConsumption",
                                            offsetof(struct nvml, energy)};

enum { NVML_CLOCK_SM = 1, NVML_CLOCK_MEMORY = 2, NVML_INSUFFICIENT_SIZE = 7 };

/* The other reasons for low clocks are an idle GPU and its owner's settings. */
enum { POWER_CAP = 0x4, SLOWDOWN = 0x8, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80 };

bool nvml_open(struct nvml *nvml) {
    *nvml = (struct nvml){0};
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library || symbols_bind(library, symbols, LENGTH(symbols), nvml) || nvml->nvmlInit())
        return false;
    for (size_t i = 0; i < LENGTH(reason_symbols) && !nvml->clock_reasons; i++)
        symbols_bind(library, &reason_symbols[i], 1, nvml);
    symbols_bind(library, &energy_symbol, 1, nvml);
    nvml->nvmlSystemGetDriverVersion(nvml->driver_release.text, sizeof nvml->driver_release.text);
    return true;
}

/* NVML's indices need not be CUDA's. */
void *nvml_card(const struct nvml *nvml, const char *uuid) {
    void *card = NULL;
    return nvml->nvmlDeviceGetHandleByUUID(uuid, &card) ? NULL : card;
}

bool nvml_energy(const struct nvml *nvml, void *card, unsigned long long *millijoules) {
    return nvml->energy && !nvml->energy(card, millijoules);
}

static int read_clock(const struct nvml *nvml, void *card, int clock) {
    unsigned mhz = 0;
    return nvml->nvmlDeviceGetClockInfo(card, clock, &mhz) ? 0 : (int)mhz;
}

/* Only their number is of use: in a container the PIDs may be the host's. */
static int count_processes(const struct nvml *nvml, void *card) {
    enum { ROOM = 256, ENTRY_WORDS = 4 }; /* an entry has three, or four in some releases */
    unsigned long long entries[ROOM * ENTRY_WORDS];
    unsigned count = ROOM;
    const int status = nvml->nvmlDeviceGetComputeRunningProcesses(card, &count, entries);
    return status == 0 || status == NVML_INSUFFICIENT_SIZE ? (int)count : 0;
}

struct nvml_reading nvml_read(const struct nvml *nvml, void *card) {
    unsigned long long reasons = 0;
    unsigned percents[2] = {0};
    return (struct nvml_reading){
        .sm_mhz = read_clock(nvml, card, NVML_CLOCK_SM),
        .memory_mhz = read_clock(nvml, card, NVML_CLOCK_MEMORY),
        .processes = count_processes(nvml, card),
        .idle = !nvml->nvmlDeviceGetUtilizationRates(card, percents) && percents[0] == 0,
        .throttled = nvml->clock_reasons && !nvml->clock_reasons(card, &reasons) &&
                     reasons & (POWER_CAP | SLOWDOWN | THERMAL | POWER_BRAKE)};
}
