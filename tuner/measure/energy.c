/* The counter moves in steps, about ten times a second, so only the moments at which it moves are
 * of use. A thread watches for those while this one keeps the GPU busy. The energy between two of
 * them gives the power, and that times a launch's duration under the same load gives its energy. */
#include "measure/energy.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "measure/timing.h"

static const double window_s = 0.15; /* at least, which is two steps of most counters */
static const double patience_s = 2;  /* for one step */
static const double burst_us = 20000;

struct step_seen {
    double at_s;
    unsigned long long millijoules;
};

struct watch {
    const struct meter *meter;
    double settle_s, window_s;
    double quickest_s; /* of two readings together */
    struct step_seen first, last;
    bool stalled;
    atomic_bool counting, over;
};

/* Finds the first step after `from_s`. One that fell into a pause of this thread has no sharp time,
 * so the next is taken. */
static bool await_step(struct watch *watch, double from_s, struct step_seen *step) {
    const struct meter *meter = watch->meter;
    unsigned long long before = 0;
    for (double asked_before_s = 0; !watch->over; usleep(200)) {
        const double asked_s = clock_now_s();
        if (!nvml_energy(&meter->nvml, meter->card, &step->millijoules))
            return false;
        const double now_s = clock_now_s(), blur_s = now_s - asked_before_s;
        const bool late = now_s > from_s + patience_s;
        watch->quickest_s = MIN(watch->quickest_s, blur_s);
        step->at_s = now_s - blur_s / 2;
        if (asked_before_s > 0 && step->millijoules > before && step->at_s >= from_s &&
            (blur_s < 3 * watch->quickest_s + 0.004 || now_s > from_s + patience_s / 8))
            return true;
        if (late && asked_before_s > from_s + patience_s)
            return false;
        before = step->millijoules;
        asked_before_s = asked_s;
    }
    return false;
}

static void *watch_counter(void *context) {
    struct watch *watch = context;
    watch->counting = await_step(watch, clock_now_s() + watch->settle_s, &watch->first);
    watch->stalled = !watch->counting ||
                     !await_step(watch, watch->first.at_s + watch->window_s, &watch->last) ||
                     watch->last.millijoules <= watch->first.millijoules;
    watch->over = true;
    return NULL;
}

bool meter_open(struct meter *meter, const char *uuid, gt_error *err) {
    unsigned long long millijoules = 0;
    if (meter->card)
        return true;
    if (!nvml_open(&meter->nvml))
        return gt_fail_as(err, ERROR_NO_GPU,
                          "energy is read through NVML, and libnvidia-ml.so.1 is missing or did "
                          "not start; --objective time needs none");
    void *card = nvml_card(&meter->nvml, uuid);
    if (!card || !nvml_energy(&meter->nvml, card, &millijoules))
        return gt_fail_as(err, ERROR_NO_GPU,
                          "NVML has no energy counter for this GPU, as for a MIG instance or a "
                          "card before Volta; --objective time needs none");
    meter->card = card;
    return true;
}

/* The last burst overlaps the window, so one always counts. */
static bool keep_busy(struct gpu *gpu, struct kernel *kernel, int trains, struct watch *watch,
                      double *launch_us, gt_error *err) {
    double total_us = 0;
    int bursts = 0;
    for (bool over = false; !over;) {
        double us = 0;
        if (!timing_burst(gpu, kernel, trains, &us, err))
            return false;
        over = watch->over;
        if (watch->counting || over) {
            total_us += us;
            bursts++;
        }
    }
    *launch_us = total_us / bursts;
    return true;
}

bool energy_measure(struct gpu *gpu, struct meter *meter, struct kernel *kernel, double settle_s,
                    struct draw *draw, gt_error *err) {
    double launch_us = 0;
    if (!meter_open(meter, gpu->card.uuid.text, err) ||
        !timing_sample(gpu, &kernel, 1, &launch_us, err))
        return false;
    const double train_us = MAX(launch_us * kernel->launches, 10);
    struct watch watch = {meter, settle_s, MAX(window_s, 1e-6 * train_us), .quickest_s = 1};
    pthread_t thread;
    if (pthread_create(&thread, NULL, watch_counter, &watch))
        return gt_fail(err, "cannot start a thread to read the energy counter");
    const bool ok = keep_busy(gpu, kernel, 1 + (int)(burst_us / train_us), &watch, &launch_us, err);
    watch.over = true;
    pthread_join(thread, NULL);
    if (!ok)
        return false;
    if (watch.stalled)
        return gt_fail_as(err, ERROR_NO_GPU,
                          "the GPU's energy counter stood still for %g s under load, so energy "
                          "cannot be measured here",
                          patience_s);
    draw->watts = 1e-3 * (double)(watch.last.millijoules - watch.first.millijoules) /
                  (watch.last.at_s - watch.first.at_s);
    draw->energy_uj = draw->watts * launch_us;
    return true;
}
