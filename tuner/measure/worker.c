/* The process that touches the GPU. It answers protocol.h until it is killed, which is also how its
 * memory is freed: after a fault, a context cannot be used for anything else. */
#include <stdlib.h>

#include "base/process.h"
#include "measure/energy.h"
#include "measure/reference.h"
#include "measure/tenants.h"
#include "measure/timing.h"
#include "measure/verify.h"

struct worker {
    struct gpu gpu;
    struct meter meter;
    struct card *cards;
    struct arena arena;
    struct tenants tenants;
    gt_error unreported; /* from a request that has no reply */
};

static bool greet(struct worker *worker, struct text *reply, gt_error *err) {
    size_t count = 0;
    if (!driver_open(&worker->gpu.driver, err) ||
        !cards_list(&worker->gpu.driver, &worker->arena, &worker->cards, &count, err))
        return false;
    MESSAGE_PUT(reply, worker->gpu.driver.version);
    MESSAGE_PUT(reply, count);
    for (size_t i = 0; i < count; i++) {
        MESSAGE_PUT(reply, worker->cards[i]);
        message_put_string(reply, worker->cards[i].model.name);
    }
    return true;
}

static void start(struct worker *worker, struct reader *request) {
    int ordinal = 0;
    READER_GET(request, ordinal);
    worker->gpu.card = worker->cards[ordinal];
    gpu_start(&worker->gpu, &worker->unreported);
}

/* A tuner that is refused starts a worker of its own, which tells of any real trouble. */
static void admit(struct worker *worker, struct reader *request, struct text *reply) {
    pid_t tuner = 0;
    struct job_source source;
    struct digest texts;
    gt_error refusal = {0};
    READER_GET(request, tuner);
    READER_GET(request, source);
    READER_GET(request, texts);
    error_clear(&worker->unreported);
    const bool admitted =
        tenants_admit(&worker->tenants, &worker->gpu, tuner, &source, texts, &refusal);
    MESSAGE_PUT(reply, admitted);
    error_clear(&refusal);
}

static void load(struct worker *worker, struct reader *request) {
    size_t id = 0;
    uint64_t key = 0;
    READER_GET(request, id);
    READER_GET(request, key);
    const char *entries = reader_string(request), *image = reader_string(request);
    gt_error trouble = {0};
    if (worker->unreported.kind || gpu_load(&worker->gpu, id, key, entries, image, &trouble))
        return;
    if (id < KERNEL_REFERENCE) {
        worker->unreported = trouble;
        return;
    }
    /* An image is sent only once, so the first failure is the one that tells the cause. */
    size_t first = id;
    if (!index_find(&worker->gpu.first_failure_by_module, key, &first))
        index_put(&worker->gpu.first_failure_by_module, key, id);
    struct kernel *kernels = worker->gpu.kernels;
    kernels[id].trouble =
        first == id ? arena_string(&worker->arena, trouble.message) : kernels[first].trouble;
    error_clear(&trouble);
}

static bool prepare(struct gpu *gpu, struct reader *request, struct text *reply, gt_error *err) {
    struct size size;
    size_t free_bytes = 0, total_bytes = 0;
    READER_GET(request, size);
    timing_reset(gpu);
    problem_free(gpu, gpu->problem);
    if (!problem_plan(gpu, &(struct edge_case){.size = size}, true, &gpu->problem, err) ||
        !GPU(gpu, err, cuMemGetInfo, &free_bytes, &total_bytes))
        return false;
    const struct problem *problem = gpu->problem;
    /* Where memory is shared with the host, what is free leaves out what can be reclaimed. */
    if (problem->total_bytes <= total_bytes && problem_create(gpu, gpu->problem, err)) {
        message_put_string(reply, "");
        return gpu_wait(gpu, err);
    }
    if (problem->memory)
        return false;
    const double buffers = (double)problem->set_bytes, pool = buffers * (problem->sets - 1);
    char *reason = text_format(
        "it needs %s of device memory (%s of buffers, %s for the reference, %s for cold timing), "
        "and %s is free%s%s",
        label_bytes((double)problem->total_bytes).text, label_bytes(buffers).text,
        label_bytes((double)problem->total_bytes - buffers - pool).text, label_bytes(pool).text,
        label_bytes((double)free_bytes).text, err->kind ? "; " : "", err->kind ? err->message : "");
    message_put_string(reply, reason);
    free(reason);
    error_clear(err);
    return true;
}

/* A kernel's fault shows in whichever call comes next, and then in all that follow. A call that the
 * driver only refuses, as it does a launch that lacks local memory, is the kernel's doing too. */
static bool settle(struct gpu *gpu, bool ok, bool timed, struct trial *trial, struct text *reply,
                   gt_error *err) {
    if (!ok) {
        const int fault = gpu->driver.cuStreamSynchronize(gpu->stream);
        if (!fault && err->kind != ERROR_NO_RESULT && err->kind != ERROR_DRIVER)
            return false;
        if (fault)
            driver_fail(&gpu->driver, fault, "the kernel", err);
        const bool repeats = fault && timed && job_has_role(gpu->job, ROLE_INOUT);
        gpu_reject(gpu, trial, fault ? TRIAL_CRASH : TRIAL_NO_LAUNCH, "%s%s", err->message,
                   repeats ? ", in timed launches, which meet their own results in an inout" : "");
        error_clear(err);
    }
    MESSAGE_PUT(reply, *trial);
    message_put_string(reply, trial->outcome == TRIAL_OK ? "" : gpu->detail.data);
    return true;
}

static bool expect(struct gpu *gpu, struct reader *request, struct text *reply, gt_error *err) {
    struct trial trial = {0};
    READER_GET(request, gpu->reference_point);
    gpu->telling = TELLING_UNKNOWN;
    text_free(&gpu->blindness);
    const bool ok = settle(gpu, reference_solve(gpu, gpu->problem, err), false, &trial, reply, err);
    MESSAGE_PUT(reply, gpu->telling);
    message_put_string(reply, gpu->blindness.data);
    return ok;
}

static struct kernel *read_kernel(struct gpu *gpu, struct reader *request) {
    size_t id = 0;
    READER_GET(request, id);
    READER_GET(request, gpu->kernels[id].plan);
    return &gpu->kernels[id];
}

static bool verify(struct gpu *gpu, struct reader *request, struct text *reply, gt_error *err) {
    struct trial trial = {0};
    int width = 1;
    struct kernel *kernel = read_kernel(gpu, request);
    READER_GET(request, width);
    READER_GET(request, gpu->point);
    const bool ok =
        settle(gpu, verify_kernel(gpu, kernel, width, &trial, err), false, &trial, reply, err);
    MESSAGE_PUT(reply, kernel->plan);
    return ok;
}

static bool sample(struct gpu *gpu, struct reader *request, struct text *reply, gt_error *err) {
    size_t count = 0;
    READER_GET(request, count);
    struct kernel **kernels = mem_alloc(count, sizeof(struct kernel *));
    double *us = mem_alloc(count, sizeof *us);
    struct trial trial = {0};
    bool ok = true;
    for (size_t i = 0; ok && trial.outcome == TRIAL_OK && i < count; i++) {
        kernels[i] = read_kernel(gpu, request);
        ok = kernels[i]->train || gpu_fit(gpu, kernels[i], gpu->problem->size, &trial, err);
    }
    ok = ok && (trial.outcome != TRIAL_OK || timing_sample(gpu, kernels, count, us, err));
    ok = settle(gpu, ok, true, &trial, reply, err);
    text_append(reply, us, count * sizeof *us);
    free(kernels);
    free(us);
    return ok;
}

static bool meter(struct worker *worker, struct reader *request, struct text *reply,
                  gt_error *err) {
    struct gpu *gpu = &worker->gpu;
    struct kernel *kernel = read_kernel(gpu, request);
    struct trial trial = {0};
    struct draw draw = {0};
    double settle_s = 0;
    READER_GET(request, settle_s);
    bool ok = (kernel->train || gpu_fit(gpu, kernel, gpu->problem->size, &trial, err)) &&
              (trial.outcome != TRIAL_OK ||
               energy_measure(gpu, &worker->meter, kernel, settle_s, &draw, err));
    ok = settle(gpu, ok, true, &trial, reply, err);
    MESSAGE_PUT(reply, draw);
    return ok;
}

static bool answer(struct worker *worker, enum command command, struct reader *request,
                   struct text *reply, gt_error *err) {
    if (worker->unreported.kind)
        return gt_fail_as(err, worker->unreported.kind, "%s", worker->unreported.message);
    switch (command) {
    case PREPARE: return prepare(&worker->gpu, request, reply, err);
    case EXPECT: return expect(&worker->gpu, request, reply, err);
    case VERIFY: return verify(&worker->gpu, request, reply, err);
    case OPEN_METER: return meter_open(&worker->meter, worker->gpu.card.uuid.text, err);
    case METER: return meter(worker, request, reply, err);
    default: return sample(&worker->gpu, request, reply, err);
    }
}

static void send_reply(int socket, struct text *body, gt_error *err) {
    struct text reply = {0};
    MESSAGE_PUT(&reply, err->kind);
    message_put_string(&reply, err->message);
    text_append(&reply, body->data, body->length);
    message_send(socket, &reply);
    text_free(&reply);
    text_free(body);
    error_clear(err);
}

void worker_serve(int socket, void *context) {
    const struct worker_setup *setup = context;
    struct worker worker = {.gpu = {.job = setup->job, .mode = setup->mode}};
    struct text message = {0}, reply = {0};
    gt_error err = {0};
    gpu_tailor_driver();
    greet(&worker, &reply, &err);
    send_reply(socket, &reply, &err);
    while (message_receive(socket, &message)) {
        struct reader request = reader_of(&message);
        enum command command = START;
        READER_GET(&request, command);
        if (command == START) {
            start(&worker, &request);
        } else if (command == ADMIT) {
            admit(&worker, &request, &reply);
            send_reply(socket, &reply, &err);
        } else if (command == LOAD) {
            load(&worker, &request);
        } else if (command == FINISH) {
            timing_reset(&worker.gpu);
        } else {
            answer(&worker, command, &request, &reply, &err);
            send_reply(socket, &reply, &err);
        }
    }
}
