/* A libnvidia-ml.so.1 for tests. Unless told otherwise, it sees one process on a cool, busy card.
 *
 *   STANDIN_NVML_PROCESSES  how many are on the card    STANDIN_NVML_PERCENT  its utilisation
 *   STANDIN_NVML_REASONS    the bits for low clocks     STANDIN_NVML_INIT     fail, crash or hang
 *   STANDIN_NVML_LOG        a file that is made when it is started */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { SUCCESS = 0, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, DRIVER_NOT_LOADED = 9 };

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
