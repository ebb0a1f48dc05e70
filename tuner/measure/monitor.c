#include "measure/monitor.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "cuda/nvml.h"
#include "measure/turn.h"

static const double interval_s = 0.2;
/* NVML starts beside the compilers and the context, so its first reading is seldom waited for. */
static const double first_reading_s = 1;

/* Each tuner has one worker on the card, and all but one of those wait for their turn. Tuners are
 * counted on both sides of the reading, since one may come or go meanwhile. */
static struct conditions observe(const struct nvml *nvml, void *card, const char *uuid) {
    const int before = turn_count_tuners(uuid);
    const struct nvml_reading reading = nvml_read(nvml, card);
    const int after = turn_count_tuners(uuid), workers = MAX(1, MAX(before, after));
    return (struct conditions){.busy = reading.processes > workers && !reading.idle,
                               .throttled = reading.throttled,
                               .sm_mhz = reading.sm_mhz,
                               .memory_mhz = reading.memory_mhz};
}

static void serve(int socket, void *uuid) {
    struct nvml nvml;
    if (!nvml_open(&nvml))
        return;
    void *card = nvml_card(&nvml, uuid);
    for (bool heard = true; heard; heard = heard && card && !message_ready(socket, interval_s)) {
        const struct conditions now = card ? observe(&nvml, card, uuid) : (struct conditions){0};
        struct text message = {0};
        MESSAGE_PUT(&message, now);
        MESSAGE_PUT(&message, nvml.driver_release);
        heard = message_send(socket, &message);
        text_free(&message);
    }
}

void monitor_start(struct monitor *monitor, const char *uuid) {
    if (monitor->started)
        return;
    gt_error ignored = {0};
    monitor->started = true;
    monitor->due_at_s = clock_now_s() + first_reading_s;
    monitor->presence = turn_announce(uuid);
    child_start(&monitor->child, serve, (void *)uuid, &ignored);
    error_clear(&ignored);
}

static bool receive(struct monitor *monitor) {
    struct text message = {0};
    if (!monitor->child.pid || !message_ready(monitor->child.socket, 0))
        return false;
    if (message_receive(monitor->child.socket, &message)) {
        struct reader reader = reader_of(&message);
        READER_GET(&reader, monitor->latest);
        READER_GET(&reader, monitor->driver_release);
    } else {
        child_stop(&monitor->child);
        monitor->latest = (struct conditions){0};
    }
    text_free(&message);
    return monitor->child.pid;
}

void monitor_catch_up(struct monitor *monitor) {
    const double wait_s = monitor->due_at_s - clock_now_s();
    if (monitor->child.pid && wait_s > 0)
        message_ready(monitor->child.socket, wait_s);
    monitor->due_at_s = 0;
    monitor_read(monitor);
}

struct conditions monitor_read(struct monitor *monitor) {
    struct conditions seen = monitor->latest;
    while (receive(monitor))
        conditions_add(&seen, monitor->latest);
    return seen;
}

void monitor_release(struct monitor *monitor) {
    if (monitor->child.pid)
        kill(monitor->child.pid, SIGKILL);
}

void monitor_close(struct monitor *monitor) {
    child_stop(&monitor->child);
    if (monitor->started && monitor->presence >= 0)
        close(monitor->presence);
}
