/* Where trials happen: on a GPU, through a worker process, or in a recording of one. */
#ifndef MEASURE_BENCH_H
#define MEASURE_BENCH_H

#include "compile/compiler.h"
#include "measure/job_source.h"
#include "model/plans.h"
#include "model/trial.h"

/* One variant at one size. The caller sets all down to trial.plan (one of the bench's), and the
 * bench the rest. */
struct candidate {
    size_t id; /* small, and the same at every size; 0 is the reference */
    uint64_t point;
    const struct code *code;
    int width;
    struct trial trial;
    double sample_us;
};

struct bench;

struct bench_calls {
    /* Whether there can be a trial of that config at all. */
    bool (*covers)(struct bench *, uint64_t point, struct size);
    /* Says that trials are coming, so that the GPU starts while they compile. */
    void (*wake)(struct bench *);
    /* Sets up a size. `reference` may be NULL. If the size cannot be tuned, `skipped` says why. */
    bool (*begin)(struct bench *, struct size, const struct code *support,
                  struct candidate *reference, const char **skipped, gt_error *);
    bool (*verify)(struct bench *, struct candidate *, gt_error *);
    /* Times each once, in turn. One that fails meanwhile gets its outcome instead. */
    bool (*sample)(struct bench *, struct candidate *const *, size_t count, gt_error *);
    /* Measures the energy of one that has passed, over some 0.4 s after `warm_up_s` of load. If it
     * fails meanwhile, it gets its outcome instead. */
    bool (*meter)(struct bench *, struct candidate *, double warm_up_s, struct draw *, gt_error *);
    void (*end)(struct bench *);
    /* Frees the GPU early. Only `close` may follow. */
    void (*release)(struct bench *);
    void (*close)(struct bench *);
    /* Whether other tuners use the GPU too. Only a live bench has this. */
    bool (*is_shared)(struct bench *);
};

/* What a bench tells its user while it waits. */
struct bench_listener {
    void *context;
    bool (*waiting)(void *context, gt_error *); /* soon, then twenty times a second */
    void (*notice)(void *context, const char *text);
};

struct bench {
    const struct bench_calls *calls;
    struct device device;
    struct label uuid;
    int driver_version;
    const char *driver_release; /* NULL, or empty until NVML has told it */
    bool live;        /* it runs code, so the reference and the support kernels must be compiled */
    bool unverified;  /* its outcomes are for other code than the job's */
    uint64_t *points; /* all that a bench that is not live covers, at any size */
    size_t point_count;
    /* Of the size that was begun. If its reference cannot tell, `blindness` says why. */
    enum telling telling;
    const char *blindness;
    struct plans plans;
    struct bench_listener listener;
};

struct remote_options {
    const char *device; /* see cards_select */
    struct mode mode;
    double timeout_s;
    /* If there is a host, its worker is borrowed for each turn, and reads the job from `source`. */
    const struct bench *host;
    struct job_source source;
};

/* Close the bench whether or not this succeeds. */
bool remote_open(const struct job *job, const struct remote_options *options,
                 struct bench_listener listener, struct bench **bench, gt_error *err);
/* Starts a worker for the tuners that are forked hereafter, since a context takes longer to make
 * than most scripts take to measure. The bench is only to release and close, and NULL if there is
 * no GPU. */
struct bench *remote_host(const struct remote_options *options);
/* To be called several times a second, with the number of those that are running. */
void remote_host_tend(struct bench *host, size_t tuners);

#endif
