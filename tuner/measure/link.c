#include "measure/link.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"

/* A borrowed one has the GPU until it is gone, and it is the host that reaps it. */
static struct label stop_worker(struct remote *remote) {
    const pid_t pid = remote->worker.pid;
    const struct label ending = child_stop(&remote->worker);
    while (pid && remote->lease && kill(pid, 0) == 0)
        poll(NULL, 0, 5);
    return ending;
}

void link_drop(struct remote *remote) {
    stop_worker(remote);
    index_free(&remote->sent_modules);
    index_free(&remote->sent_kernels);
    remote->started = remote->prepared = remote->owes_reply = false;
    if (remote->lease)
        remote->monitor = (struct monitor){.driver_release = remote->monitor.driver_release};
    remote->lease = NULL;
}

void link_give_back(struct remote *remote) {
    if (!remote->lease || !remote->worker.pid)
        return;
    if (remote->owes_reply)
        link_drop(remote);
    else
        lease_give_back(remote->lease, &remote->worker, &remote->monitor);
    remote->prepared = false;
}

/* Indices that are out of order or out of range are a common reason for a right kernel to fail. */
static void point_at_indices(struct remote *remote) {
    const struct job *job = remote->setup.job;
    struct text names = {0};
    for (const struct argument *a = job->arguments; a < job->arguments + job->argument_count; a++)
        if (a->role != ROLE_OUTPUT && a->role != ROLE_SCALAR && !type_is_float(a->type) &&
            a->fill.kind == FILL_RANGE && a->fill.low.integer == 1 && a->fill.high.integer == 100)
            text_join(&names, ", ", a->name);
    if (names.length && job->generator->wraps_kernel && !remote->pointed_at_indices)
        remote->bench.listener.notice(
            remote->bench.listener.context,
            arena_own(&remote->arena,
                      text_format("an integer array with no fill holds random numbers from 1 to "
                                  "100; if %s holds indices or offsets, give it a `fill`",
                                  names.data)));
    remote->pointed_at_indices = true;
    text_free(&names);
}

void link_fail(struct remote *remote, struct trial *trial, enum outcome outcome, char *detail) {
    if (outcome >= TRIAL_WRONG)
        point_at_indices(remote);
    trial->outcome = outcome;
    trial->detail = arena_own(&remote->arena, detail);
    if (outcome == TRIAL_CRASH || outcome == TRIAL_TIMEOUT)
        link_drop(remote);
}

bool link_await(struct remote *remote, double wait_s, struct trial *trial, struct reader *reply,
                gt_error *err) {
    const struct bench_listener *listener = &remote->bench.listener;
    double waited_s = 0, looked_at_s = clock_now_s();
    *reply = (struct reader){"", ""};
    remote->owes_reply = true;
    for (double nap_s = 0.001; !message_ready(remote->worker.socket, nap_s);) {
        nap_s = 0.05;
        /* A long gap means that the job was suspended, and the worker with it. */
        waited_s += MIN(clock_now_s() - looked_at_s, 0.25);
        looked_at_s = clock_now_s();
        if (waited_s > wait_s) {
            link_fail(remote, trial, TRIAL_TIMEOUT, text_format("no result within %g s", wait_s));
            return true;
        }
        if (!listener->waiting(listener->context, err))
            return false;
    }
    if (!message_receive(remote->worker.socket, &remote->reply)) {
        const struct label ending = stop_worker(remote);
        link_fail(remote, trial, TRIAL_CRASH, text_format("the worker died (%s)", ending.text));
        return true;
    }
    enum error_kind kind = ERROR_NONE;
    remote->owes_reply = false;
    *reply = reader_of(&remote->reply);
    READER_GET(reply, kind);
    const char *message = reader_string(reply);
    return kind == ERROR_NONE || gt_fail_as(err, kind, "%s", message);
}

struct text link_request(enum command command) {
    struct text request = {0};
    MESSAGE_PUT(&request, command);
    return request;
}

void link_post(struct remote *remote, struct text *request) {
    message_send(remote->worker.socket, request);
    text_free(request);
}

bool link_ask(struct remote *remote, struct text *request, double wait_s, struct trial *trial,
              struct reader *reply, gt_error *err) {
    link_post(remote, request);
    if (!link_await(remote, wait_s, trial, reply, err))
        return false;
    if (trial->outcome != TRIAL_OK)
        return true;
    const struct plan *plan = trial->plan;
    READER_GET(reply, *trial);
    trial->plan = plan;
    const char *detail = reader_string(reply);
    if (trial->outcome != TRIAL_OK)
        link_fail(remote, trial, trial->outcome, mem_string(detail));
    return true;
}

bool link_spawn(struct remote *remote, struct trial *failure, struct reader *greeting,
                gt_error *err) {
    return child_start(&remote->worker, worker_serve, &remote->setup, err) &&
           link_await(remote, SETUP_DEADLINE_S, failure, greeting, err);
}

bool link_borrow(struct remote *remote, gt_error *err) {
    const pid_t tuner = getpid();
    bool admitted = false;
    if (!remote->lease || remote->worker.pid)
        return true;
    if (lease_take(remote->lease, &remote->worker, &remote->monitor)) {
        struct text request = link_request(ADMIT);
        struct reader reply;
        MESSAGE_PUT(&request, tuner);
        MESSAGE_PUT(&request, remote->source);
        MESSAGE_PUT(&request, remote->setup.job->texts);
        link_post(remote, &request);
        if (!link_await(remote, SETUP_DEADLINE_S, &(struct trial){0}, &reply, err))
            return false;
        READER_GET(&reply, admitted);
    }
    if (!admitted) {
        link_give_back(remote);
        link_drop(remote);
    }
    return true;
}

void link_start_context(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    if (remote->lease)
        return;
    monitor_start(&remote->monitor, bench->uuid.text);
    if (remote->started || !remote->worker.pid)
        return;
    struct text request = link_request(START);
    MESSAGE_PUT(&request, remote->ordinal);
    link_post(remote, &request);
    remote->started = true;
}
