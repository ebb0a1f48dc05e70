/* A libnvidia-ml.so.1 for tests. Unless told otherwise, it sees one process on a cool, busy card.
 *
 *   STANDIN_NVML_PROCESSES  how many are on the card    STANDIN_NVML_PERCENT  its utilisation
 *   STANDIN_NVML_REASONS    the bits for low clocks     STANDIN_NVML_INIT     fail, crash or hang
 *   STANDIN_NVML_LOG        a file that is made when it is started
 *   STANDIN_NVML_WATTS      threads:watts,... for the block of the graph that ran last, else 100;
 *                           or none, for no energy counter; or stuck */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    SUCCESS = 0,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
    INSUFFICIENT_SIZE = 7,
    DRIVER_NOT_LOADED = 9
};

static unsigned setting(const char *variable, unsigned otherwise) {
    const char *value = getenv(variable);
    return value ? (unsigned)strtoul(value, NULL, 0) : otherwise;
}

static bool init_does(const char *deed) {
    const char *planned = getenv("STANDIN_NVML_INIT");
    return planned && strcmp(planned, deed) == 0;
}

int nvmlInit_v2(void) {
    const char *log = getenv("STANDIN_NVML_LOG");
    if (log)
        close(open(log, O_WRONLY | O_CREAT, 0644));
    if (init_does("crash"))
        raise(SIGKILL);
    while (init_does("hang"))
        pause();
    return init_does("fail") ? DRIVER_NOT_LOADED : SUCCESS;
}

int nvmlSystemGetDriverVersion(char *version, unsigned length) {
    snprintf(version, length, "999.12.03");
    return SUCCESS;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **card) {
    static char handle;
    *card = &handle;
    return strncmp(uuid, "GPU-74657374-", 13) == 0 ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetClockInfo(void *card, int clock, unsigned *mhz) {
    *mhz = clock == 1 ? 1500 : clock == 2 ? 1000 : 1;
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(void *card, unsigned *percents) {
    percents[0] = percents[1] = setting("STANDIN_NVML_PERCENT", 90);
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *card, unsigned *count, void *processes) {
    const unsigned room = *count;
    *count = setting("STANDIN_NVML_PROCESSES", 1);
    return *count > room ? INSUFFICIENT_SIZE : SUCCESS;
}

/* The older of the call's two names. */
int nvmlDeviceGetCurrentClocksThrottleReasons(void *card, unsigned long long *reasons) {
    *reasons = setting("STANDIN_NVML_REASONS", 0);
    return SUCCESS;
}

static double scripted_watts(const char *script) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    const _Atomic int *threads = driver ? dlsym(driver, "standin_threads") : NULL;
    for (char *end = NULL; threads && script; script = strchr(script + 1, ','))
        if (strtol(script + (*script == ','), &end, 10) == *threads && *end == ':')
            return strtod(end + 1, NULL);
    return 100;
}

/* It moves every 10 ms. */
int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *millijoules) {
    static long long latest_step;
    static double total;
    const char *script = getenv("STANDIN_NVML_WATTS");
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long long step = now.tv_sec * 100LL + now.tv_nsec / 10000000;
    if (latest_step && step > latest_step && !(script && strcmp(script, "stuck") == 0))
        total += 10 * (double)(step - latest_step) * scripted_watts(script);
    latest_step = step;
    *millijoules = (unsigned long long)total;
    return script && strcmp(script, "none") == 0 ? NOT_SUPPORTED : SUCCESS;
}
