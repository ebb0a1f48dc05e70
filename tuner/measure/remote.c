/* The bench for a real GPU. It keeps a worker alive and informed: one that faults or misses its
 * deadline is killed, and the next request starts another and tells it all again. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/index.h"
#include "base/process.h"
#include "cuda/cards.h"
#include "measure/lease.h"
#include "measure/monitor.h"
#include "measure/protocol.h"
#include "measure/turn.h"

/* Starting and filling are no candidate's doing, and the script's own limits bound the latter. */
enum { SETUP_DEADLINE_S = 3600, REFERENCE_PATIENCE = 4 };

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

/* A borrowed one has the GPU until it is gone, and it is the host that reaps it. */
static struct label stop_worker(struct remote *remote) {
    const pid_t pid = remote->worker.pid;
    const struct label ending = child_stop(&remote->worker);
    while (pid && remote->lease && kill(pid, 0) == 0)
        poll(NULL, 0, 5);
    return ending;
}

static void drop_worker(struct remote *remote) {
    stop_worker(remote);
    index_free(&remote->sent_modules);
    index_free(&remote->sent_kernels);
    remote->started = remote->prepared = remote->owes_reply = false;
    if (remote->lease)
        remote->monitor = (struct monitor){.driver_release = remote->monitor.driver_release};
    remote->lease = NULL;
}

static void give_back(struct remote *remote) {
    if (!remote->lease || !remote->worker.pid)
        return;
    if (remote->owes_reply)
        drop_worker(remote);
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

static void fail_trial(struct remote *remote, struct trial *trial, enum outcome outcome,
                       char *detail) {
    if (outcome >= TRIAL_WRONG)
        point_at_indices(remote);
    trial->outcome = outcome;
    trial->detail = arena_own(&remote->arena, detail);
    if (outcome == TRIAL_CRASH || outcome == TRIAL_TIMEOUT)
        drop_worker(remote);
}

/* A worker that dies or runs late fails `trial`, and `reply` is then empty. */
static bool await_reply(struct remote *remote, double wait_s, struct trial *trial,
                        struct reader *reply, gt_error *err) {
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
            fail_trial(remote, trial, TRIAL_TIMEOUT, text_format("no result within %g s", wait_s));
            return true;
        }
        if (!listener->waiting(listener->context, err))
            return false;
    }
    if (!message_receive(remote->worker.socket, &remote->reply)) {
        const struct label ending = stop_worker(remote);
        fail_trial(remote, trial, TRIAL_CRASH, text_format("the worker died (%s)", ending.text));
        return true;
    }
    enum error_kind kind = ERROR_NONE;
    remote->owes_reply = false;
    *reply = reader_of(&remote->reply);
    READER_GET(reply, kind);
    const char *message = reader_string(reply);
    return kind == ERROR_NONE || gt_fail_as(err, kind, "%s", message);
}

static struct text request_for(enum command command) {
    struct text request = {0};
    MESSAGE_PUT(&request, command);
    return request;
}

/* If the worker is gone, the wait for the next reply finds that out. */
static void post(struct remote *remote, struct text *request) {
    message_send(remote->worker.socket, request);
    text_free(request);
}

static bool ask_trial(struct remote *remote, struct text *request, double wait_s,
                      struct trial *trial, struct reader *reply, gt_error *err) {
    post(remote, request);
    if (!await_reply(remote, wait_s, trial, reply, err))
        return false;
    if (trial->outcome != TRIAL_OK)
        return true;
    const struct plan *plan = trial->plan;
    READER_GET(reply, *trial);
    trial->plan = plan;
    const char *detail = reader_string(reply);
    if (trial->outcome != TRIAL_OK)
        fail_trial(remote, trial, trial->outcome, mem_string(detail));
    return true;
}

static bool spawn(struct remote *remote, struct trial *failure, struct reader *greeting,
                  gt_error *err) {
    return child_start(&remote->worker, worker_serve, &remote->setup, err) &&
           await_reply(remote, SETUP_DEADLINE_S, failure, greeting, err);
}

/* If the host's worker cannot be had, this tuner goes on with one of its own. */
static bool borrow(struct remote *remote, gt_error *err) {
    const pid_t tuner = getpid();
    bool admitted = false;
    if (!remote->lease || remote->worker.pid)
        return true;
    if (lease_take(remote->lease, &remote->worker, &remote->monitor)) {
        struct text request = request_for(ADMIT);
        struct reader reply;
        MESSAGE_PUT(&request, tuner);
        MESSAGE_PUT(&request, remote->source);
        MESSAGE_PUT(&request, remote->setup.job->texts);
        post(remote, &request);
        if (!await_reply(remote, SETUP_DEADLINE_S, &(struct trial){0}, &reply, err))
            return false;
        READER_GET(&reply, admitted);
    }
    if (!admitted) {
        give_back(remote);
        drop_worker(remote);
    }
    return true;
}

static void start_context(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    if (remote->lease)
        return;
    monitor_start(&remote->monitor, bench->uuid.text);
    if (remote->started || !remote->worker.pid)
        return;
    struct text request = request_for(START);
    MESSAGE_PUT(&request, remote->ordinal);
    post(remote, &request);
    remote->started = true;
}

static void send_kernel(struct remote *remote, size_t id, const struct code *code) {
    const struct module *module = code->module;
    if (index_find(&remote->sent_kernels, id, NULL))
        return;
    const uint64_t key = module->serial;
    const bool known = index_find(&remote->sent_modules, key, NULL);
    struct text request = request_for(LOAD);
    MESSAGE_PUT(&request, id);
    MESSAGE_PUT(&request, key);
    char *entries = code_entries(code);
    message_put_string(&request, entries);
    free(entries);
    message_put_bytes(&request, module->image, known ? 0 : module->image_bytes);
    post(remote, &request);
    index_put(&remote->sent_kernels, id, 0);
    index_put(&remote->sent_modules, key, 0);
}

static size_t send_candidate(struct remote *remote, const struct candidate *candidate) {
    const size_t id = KERNEL_REFERENCE + candidate->id;
    send_kernel(remote, id, candidate->code);
    return id;
}

static bool allocate(struct remote *remote, struct trial *failure, gt_error *err) {
    start_context(&remote->bench);
    send_kernel(remote, KERNEL_SUPPORT, remote->support);
    struct text request = request_for(PREPARE);
    struct reader reply;
    MESSAGE_PUT(&request, remote->size);
    post(remote, &request);
    if (!await_reply(remote, SETUP_DEADLINE_S, failure, &reply, err))
        return false;
    const char *skipped = reader_string(&reply);
    if (*skipped)
        fail_trial(remote, failure, TRIAL_NO_LAUNCH, mem_string(skipped));
    return true;
}

static const char *halo_hint(const struct job *job, const struct trial *failure) {
    for (size_t i = 0; failure->outcome == TRIAL_CRASH && i < job->argument_count; i++)
        for (int d = 0; d < job->arguments[i].rank; d++)
            if (job->arguments[i].halo[d])
                return "; it stops at an offset beyond a halo, and offsets count from the element";
    return "";
}

static bool solve(struct remote *remote, struct trial *failure, gt_error *err) {
    if (remote->reference)
        send_candidate(remote, remote->reference);
    struct text request = request_for(EXPECT);
    struct reader reply;
    const uint64_t point = remote->reference ? remote->reference->point : 0;
    MESSAGE_PUT(&request, point);
    const double wait_s =
        remote->reference ? REFERENCE_PATIENCE * remote->timeout_s : SETUP_DEADLINE_S;
    if (!ask_trial(remote, &request, wait_s, failure, &reply, err))
        return false;
    READER_GET(&reply, remote->bench.telling);
    remote->bench.blindness = arena_string(&remote->arena, reader_string(&reply));
    if (failure->outcome == TRIAL_CRASH || failure->outcome == TRIAL_TIMEOUT)
        failure->detail = arena_own(
            &remote->arena, text_format("the reference %s: %s%s", outcome_phrases[failure->outcome],
                                        failure->detail, halo_hint(remote->setup.job, failure)));
    return true;
}

/* Something else may have killed the worker, so one that died without a word gets a second try. */
static bool died_silently(const struct trial *trial) {
    return trial->outcome == TRIAL_CRASH && strstr(trial->detail, "the worker died");
}

static bool prepare(struct remote *remote, const char **skipped, gt_error *err) {
    struct trial failure = {0};
    for (int tries = 0; tries == 0 || (tries == 1 && died_silently(&failure)); tries++) {
        struct reader greeting;
        failure = (struct trial){0};
        if (!borrow(remote, err) ||
            (!remote->worker.pid && !spawn(remote, &failure, &greeting, err)) ||
            (failure.outcome == TRIAL_OK && !allocate(remote, &failure, err)) ||
            (failure.outcome == TRIAL_OK && !solve(remote, &failure, err)))
            return false;
    }
    remote->prepared = failure.outcome == TRIAL_OK;
    *skipped = remote->prepared ? NULL : failure.detail;
    return true;
}

static bool revive(struct remote *remote, gt_error *err) {
    const char *skipped = NULL;
    return remote->prepared ||
           (prepare(remote, &skipped, err) &&
            (!skipped || gt_fail_as(err, ERROR_NO_RESULT, "cannot go on at size %s: %s",
                                    size_label(remote->size).text, skipped)));
}

static bool covers(struct bench *bench, uint64_t point, struct size size) {
    (void)bench, (void)point, (void)size;
    return true;
}

static bool is_shared(struct bench *bench) {
    const struct remote *remote = (struct remote *)bench;
    if (remote->lease)
        return lease_tuners(remote->lease) > 1 || turn_count_tuners(bench->uuid.text) > 1;
    return remote->monitor.started && turn_has_rivals(remote->monitor.presence);
}

static bool begin(struct bench *bench, struct size size, const struct code *support,
                  struct candidate *reference, const char **skipped, gt_error *err) {
    struct remote *remote = (struct remote *)bench;
    bench->telling = TELLING_UNKNOWN;
    remote->size = size;
    remote->support = support;
    remote->reference = reference;
    return turn_begin(bench->uuid.text, remote->lease, &bench->listener, &remote->lock, err) &&
           prepare(remote, skipped, err);
}

static bool verify(struct bench *bench, struct candidate *candidate, gt_error *err) {
    struct remote *remote = (struct remote *)bench;
    struct trial *trial = &candidate->trial;
    for (int tries = 0; tries == 0 || (tries == 1 && died_silently(trial)); tries++) {
        if (!revive(remote, err))
            return false;
        const size_t id = send_candidate(remote, candidate);
        struct text request = request_for(VERIFY);
        struct reader reply;
        *trial = (struct trial){.plan = trial->plan};
        MESSAGE_PUT(&request, id);
        MESSAGE_PUT(&request, *trial->plan);
        MESSAGE_PUT(&request, candidate->width);
        MESSAGE_PUT(&request, candidate->point);
        if (!ask_trial(remote, &request, remote->timeout_s, trial, &reply, err))
            return false;
        struct plan fitted;
        READER_GET(&reply, fitted);
        if (fitted.step_count) /* a worker that died sent none */
            trial->plan = plans_keep(&bench->plans, &fitted);
    }
    return true;
}

static bool sample_together(struct remote *remote, struct candidate *const *candidates,
                            size_t count, struct trial *result, gt_error *err) {
    if (!revive(remote, err))
        return false;
    struct text request = request_for(SAMPLE);
    struct reader reply;
    MESSAGE_PUT(&request, count);
    for (size_t i = 0; i < count; i++) {
        const size_t id = send_candidate(remote, candidates[i]);
        MESSAGE_PUT(&request, id);
        MESSAGE_PUT(&request, *candidates[i]->trial.plan);
    }
    *result = (struct trial){0};
    if (!ask_trial(remote, &request, (double)count * remote->timeout_s, result, &reply, err))
        return false;
    for (size_t i = 0; i < count; i++)
        READER_GET(&reply, candidates[i]->sample_us);
    return true;
}

/* After a failure each goes alone, which shows whose it was. */
static bool sample(struct bench *bench, struct candidate *const *candidates, size_t count,
                   gt_error *err) {
    struct remote *remote = (struct remote *)bench;
    struct trial result;
    monitor_catch_up(&remote->monitor);
    if (!sample_together(remote, candidates, count, &result, err))
        return false;
    const struct conditions seen = monitor_read(&remote->monitor);
    const bool again = count > 1 ? result.outcome != TRIAL_OK : died_silently(&result);
    for (size_t i = 0; i < count; i++) {
        if (again && !sample_together(remote, &candidates[i], 1, &result, err))
            return false;
        candidates[i]->trial.outcome = result.outcome;
        candidates[i]->trial.detail = result.detail;
        conditions_add(&candidates[i]->trial.conditions, seen);
    }
    return true;
}

/* On its own, so that NVML's trouble is not taken for a candidate's. */
static bool open_meter(struct remote *remote, gt_error *err) {
    enum { NVML_DEADLINE_S = 30 };
    struct text request = request_for(OPEN_METER);
    struct trial failure = {0};
    struct reader reply;
    post(remote, &request);
    return await_reply(remote, NVML_DEADLINE_S, &failure, &reply, err) &&
           (failure.outcome == TRIAL_OK ||
            gt_fail_as(err, ERROR_NO_GPU, "energy is read through NVML, which did not start: %s",
                       failure.detail));
}

/* A window's own length does not count against the deadline, and a slow kernel runs several times
 * in one. */
static bool meter(struct bench *bench, struct candidate *candidate, double warm_up_s,
                  struct draw *draw, gt_error *err) {
    struct remote *remote = (struct remote *)bench;
    const double settle_s = 0.15 + warm_up_s, wait_s = settle_s + 6 + 6 * remote->timeout_s;
    struct trial result = {0};
    for (int tries = 0; tries == 0 || (tries == 1 && died_silently(&result)); tries++) {
        if (!revive(remote, err) || !open_meter(remote, err))
            return false;
        const size_t id = send_candidate(remote, candidate);
        struct text request = request_for(METER);
        struct reader reply;
        MESSAGE_PUT(&request, id);
        MESSAGE_PUT(&request, *candidate->trial.plan);
        MESSAGE_PUT(&request, settle_s);
        result = (struct trial){0};
        monitor_catch_up(&remote->monitor);
        if (!ask_trial(remote, &request, wait_s, &result, &reply, err))
            return false;
        READER_GET(&reply, *draw);
    }
    candidate->trial.outcome = result.outcome;
    candidate->trial.detail = result.detail;
    conditions_add(&candidate->trial.conditions, monitor_read(&remote->monitor));
    return true;
}

static void end(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    struct text request = request_for(FINISH);
    if (remote->prepared)
        post(remote, &request);
    text_free(&request);
    give_back(remote);
    turn_end(&remote->lock);
}

/* Tearing a context down takes a while, which need not be spent waiting. */
static void release(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    give_back(remote);
    monitor_release(&remote->monitor);
    if (remote->worker.pid)
        kill(remote->worker.pid, SIGKILL);
}

static void close_remote(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    give_back(remote);
    drop_worker(remote);
    monitor_close(&remote->monitor);
    lease_free(remote->offered);
    turn_end(&remote->lock);
    text_free(&remote->reply);
    plans_free(&bench->plans);
    arena_free(&remote->arena);
    free(remote);
}

static bool choose_card(struct remote *remote, struct reader *greeting, const char *selector,
                        gt_error *err) {
    size_t count = 0, chosen = 0;
    READER_GET(greeting, remote->bench.driver_version);
    READER_GET(greeting, count);
    struct card *cards = arena_alloc(&remote->arena, count, sizeof *cards);
    for (size_t i = 0; i < count; i++) {
        READER_GET(greeting, cards[i]);
        cards[i].model.name = arena_string(&remote->arena, reader_string(greeting));
    }
    if (!cards_select(cards, count, selector, &chosen, err))
        return false;
    remote->ordinal = cards[chosen].ordinal;
    remote->bench.device = cards[chosen].model;
    remote->bench.uuid = cards[chosen].uuid;
    return true;
}

static void join_host(struct remote *remote, const struct remote *host) {
    remote->lease = host->offered;
    remote->ordinal = host->ordinal;
    remote->bench.driver_version = host->bench.driver_version;
    remote->bench.device = host->bench.device;
    remote->bench.uuid = host->bench.uuid;
}

bool remote_open(const struct job *job, const struct remote_options *options,
                 struct bench_listener listener, struct bench **bench, gt_error *err) {
    static const struct bench_calls calls = {
        covers, start_context, begin, verify, sample, meter, end, release, close_remote, is_shared};
    struct remote *remote = mem_alloc(1, sizeof *remote);
    remote->bench = (struct bench){.calls = &calls, .live = true, .listener = listener};
    remote->setup = (struct worker_setup){job, options->mode};
    remote->timeout_s = options->timeout_s;
    remote->lock = -1;
    remote->bench.driver_release = remote->monitor.driver_release.text;
    remote->source = options->source;
    *bench = &remote->bench;
    if (options->host) {
        join_host(remote, (const struct remote *)options->host);
        return true;
    }
    struct reader greeting;
    struct trial failure = {0};
    for (int tries = 0; tries == 0 || (tries == 1 && died_silently(&failure)); tries++) {
        failure = (struct trial){0};
        if (!spawn(remote, &failure, &greeting, err))
            return false;
    }
    if (failure.outcome != TRIAL_OK)
        return gt_fail_as(err, ERROR_NO_GPU, "the driver did not start: %s", failure.detail);
    return choose_card(remote, &greeting, options->device, err);
}

static bool goes_on(void *context, gt_error *err) {
    (void)context;
    return stop_check(err);
}

struct bench *remote_host(const struct remote_options *options) {
    static const struct job none;
    struct bench *bench = NULL;
    gt_error ignored = {0};
    const bool ok =
        remote_open(&none, options, (struct bench_listener){.waiting = goes_on}, &bench, &ignored);
    struct remote *remote = (struct remote *)bench;
    error_clear(&ignored);
    if (ok) {
        start_context(bench);
        remote->offered = lease_offer(remote->worker, &remote->monitor);
    }
    if (remote->offered)
        return bench;
    close_remote(bench);
    return NULL;
}

void remote_host_tend(struct bench *host, size_t tuners) {
    struct remote *remote = (struct remote *)host;
    lease_set_tuners(remote->offered, tuners);
    if (!remote->worker.pid || waitpid(remote->worker.pid, NULL, WNOHANG) <= 0)
        return;
    lease_end(remote->offered);
    close(remote->worker.socket);
    remote->worker.pid = 0;
    monitor_close(&remote->monitor); /* or it would still count among the card's tuners */
    remote->monitor.started = false;
}
