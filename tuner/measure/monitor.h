/* Watches a card through NVML while it is being tuned. That happens in a process of its own, so
 * NVML's slow start and slow calls delay no trial, and its threads meet no fork. */
#ifndef MEASURE_MONITOR_H
#define MEASURE_MONITOR_H

#include "base/process.h"
#include "model/trial.h"

/* Starts zeroed. */
struct monitor {
    struct child child;
    bool started;
    double due_at_s; /* until when the first reading is waited for */
    int presence;
    struct conditions latest;
    struct label driver_release;
};

/* Only the first call does anything. Without NVML there are no readings, and that is no error. */
void monitor_start(struct monitor *monitor, const char *uuid);
/* Takes the readings so far, which concern no trial to come. */
void monitor_catch_up(struct monitor *monitor);
/* The latest clocks, and every flag that has been up since the last call. */
struct conditions monitor_read(struct monitor *monitor);
/* Lets it end in the background. */
void monitor_release(struct monitor *monitor);
void monitor_close(struct monitor *monitor);

#endif
