/* A tuner's link to its worker, which is its own or a host's. One that faults or misses its
 * deadline is killed. */
#ifndef MEASURE_LINK_H
#define MEASURE_LINK_H

#include "base/index.h"
#include "measure/bench.h"
#include "measure/lease.h"
#include "measure/protocol.h"

/* Starting and filling are no candidate's doing, and the script's own limits bound the latter. */
enum { SETUP_DEADLINE_S = 3600 };

struct remote {
    struct bench bench;
    struct worker_setup setup;
    double timeout_s;
    int ordinal, lock;
    struct size size;
    const struct code *support;
    struct candidate *reference;
    struct arena arena;
    struct text reply;
    struct monitor monitor;
    bool pointed_at_indices;

    struct job_source source;
    struct lease *offered, *lease; /* a host's; that of its host, until the worker is dropped */

    struct child worker;
    bool started, prepared, owes_reply; /* of this worker */
    struct index sent_modules, sent_kernels;
};

void link_drop(struct remote *remote);
void link_give_back(struct remote *remote);
void link_fail(struct remote *remote, struct trial *trial, enum outcome outcome, char *detail);
/* A worker that dies or runs late fails `trial`, and `reply` is then empty. */
bool link_await(struct remote *remote, double wait_s, struct trial *trial, struct reader *reply,
                gt_error *err);
struct text link_request(enum command command);
/* If the worker is gone, the wait for the next reply finds that out. */
void link_post(struct remote *remote, struct text *request);
bool link_ask(struct remote *remote, struct text *request, double wait_s, struct trial *trial,
              struct reader *reply, gt_error *err);
bool link_spawn(struct remote *remote, struct trial *failure, struct reader *greeting,
                gt_error *err);
/* If the host's worker cannot be had, this tuner goes on with one of its own. */
bool link_borrow(struct remote *remote, gt_error *err);
void link_start_context(struct bench *bench);

#endif
