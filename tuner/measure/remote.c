/* The bench for a real GPU. It keeps a worker informed: after one is lost, the next request starts
 * another and tells it all again. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"
#include "cuda/cards.h"
#include "measure/link.h"
#include "measure/turn.h"

enum { REFERENCE_PATIENCE = 4 };

static void send_kernel(struct remote *remote, size_t id, const struct code *code) {
    const struct module *module = code->module;
    if (index_find(&remote->sent_kernels, id, NULL))
        return;
    const uint64_t key = module->serial;
    const bool known = index_find(&remote->sent_modules, key, NULL);
    struct text request = link_request(LOAD);
    MESSAGE_PUT(&request, id);
    MESSAGE_PUT(&request, key);
    char *entries = code_entries(code);
    message_put_string(&request, entries);
    free(entries);
    message_put_bytes(&request, module->image, known ? 0 : module->image_bytes);
    link_post(remote, &request);
    index_put(&remote->sent_kernels, id, 0);
    index_put(&remote->sent_modules, key, 0);
}

static size_t send_candidate(struct remote *remote, const struct candidate *candidate) {
    const size_t id = KERNEL_REFERENCE + candidate->id;
    send_kernel(remote, id, candidate->code);
    return id;
}

static bool allocate(struct remote *remote, struct trial *failure, gt_error *err) {
    link_start_context(&remote->bench);
    send_kernel(remote, KERNEL_SUPPORT, remote->support);
    struct text request = link_request(PREPARE);
    struct reader reply;
    MESSAGE_PUT(&request, remote->size);
    link_post(remote, &request);
    if (!link_await(remote, SETUP_DEADLINE_S, failure, &reply, err))
        return false;
    const char *skipped = reader_string(&reply);
    if (*skipped)
        link_fail(remote, failure, TRIAL_NO_LAUNCH, mem_string(skipped));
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
    struct text request = link_request(EXPECT);
    struct reader reply;
    const uint64_t point = remote->reference ? remote->reference->point : 0;
    MESSAGE_PUT(&request, point);
    const double wait_s =
        remote->reference ? REFERENCE_PATIENCE * remote->timeout_s : SETUP_DEADLINE_S;
    if (!link_ask(remote, &request, wait_s, failure, &reply, err))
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
        if (!link_borrow(remote, err) ||
            (!remote->worker.pid && !link_spawn(remote, &failure, &greeting, err)) ||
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
        struct text request = link_request(VERIFY);
        struct reader reply;
        *trial = (struct trial){.plan = trial->plan};
        MESSAGE_PUT(&request, id);
        MESSAGE_PUT(&request, *trial->plan);
        MESSAGE_PUT(&request, candidate->width);
        MESSAGE_PUT(&request, candidate->point);
        if (!link_ask(remote, &request, remote->timeout_s, trial, &reply, err))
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
    struct text request = link_request(SAMPLE);
    struct reader reply;
    MESSAGE_PUT(&request, count);
    for (size_t i = 0; i < count; i++) {
        const size_t id = send_candidate(remote, candidates[i]);
        MESSAGE_PUT(&request, id);
        MESSAGE_PUT(&request, *candidates[i]->trial.plan);
    }
    *result = (struct trial){0};
    if (!link_ask(remote, &request, (double)count * remote->timeout_s, result, &reply, err))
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
    struct text request = link_request(OPEN_METER);
    struct trial failure = {0};
    struct reader reply;
    link_post(remote, &request);
    return link_await(remote, NVML_DEADLINE_S, &failure, &reply, err) &&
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
        struct text request = link_request(METER);
        struct reader reply;
        MESSAGE_PUT(&request, id);
        MESSAGE_PUT(&request, *candidate->trial.plan);
        MESSAGE_PUT(&request, settle_s);
        result = (struct trial){0};
        monitor_catch_up(&remote->monitor);
        if (!link_ask(remote, &request, wait_s, &result, &reply, err))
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
    struct text request = link_request(FINISH);
    if (remote->prepared)
        link_post(remote, &request);
    text_free(&request);
    link_give_back(remote);
    turn_end(&remote->lock);
}

/* Tearing a context down takes a while, which need not be spent waiting. */
static void release(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    link_give_back(remote);
    monitor_release(&remote->monitor);
    if (remote->worker.pid)
        kill(remote->worker.pid, SIGKILL);
}

static void close_remote(struct bench *bench) {
    struct remote *remote = (struct remote *)bench;
    link_give_back(remote);
    link_drop(remote);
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
        covers,  link_start_context, begin,    verify, sample, meter, end,
        release, close_remote,       is_shared};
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
        if (!link_spawn(remote, &failure, &greeting, err))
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
        link_start_context(bench);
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
