#include "compile/compiler.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/index.h"
#include "base/process.h"
#include "compile/build.h"
#include "compile/cache.h"
#include "compile/diagnose.h"
#include "compile/key.h"
#include "compile/limits.h"

static const char late[] = "the compiler ran for over ";

struct request {
    struct code code;
    enum subject subject;
    uint64_t point, complexity;
    struct label key; /* see key.h */
    struct digest family;
    bool alone; /* its program failed, and one of the others may be to blame */
    int deaths;
};

struct batch {
    const struct compiler *compiler;
    struct request *requests[MAX_BATCH];
    size_t count;
    struct child child;
    double ran_s, looked_at_s;
};

struct compiler {
    const struct codegen *codegen;
    const struct nvrtc *nvrtc;
    struct target target;
    struct hash toolchain;
    struct cache cache;
    struct request **requests;
    size_t request_count, first_queued, batch_size;
    struct index by_slot, module_by_key, cached_by_point;
    struct module **modules;
    size_t module_count;
    struct batch running[MAX_JOBS];
    int running_count;
    struct compile_limits limits;
    struct compiler_options options;
};

struct compiler *compiler_open(const struct codegen *codegen, const struct nvrtc *nvrtc,
                               struct target target, int jobs) {
    struct compiler *compiler = mem_alloc(1, sizeof *compiler);
    compiler->codegen = codegen;
    compiler->nvrtc = nvrtc;
    compiler->target = target;
    compiler->toolchain = key_toolchain(nvrtc, target);
    compiler->limits = limits_of(jobs);
    cache_open(&compiler->cache);
    return compiler;
}

void compiler_set_options(struct compiler *compiler, struct compiler_options options) {
    compiler->options = options;
    compiler->limits.timeout_s = options.timeout_s;
    compiler->limits.budget_s = options.budget_s;
}

/* Each leads a process group, so that the programs that it has started end with it. */
static struct label stop_batch(struct batch *batch) {
    kill(-batch->child.pid, SIGKILL);
    return child_stop(&batch->child);
}

void compiler_close(struct compiler *compiler) {
    if (!compiler)
        return;
    for (int i = 0; i < compiler->running_count; i++)
        stop_batch(&compiler->running[i]);
    for (size_t i = 0; i < compiler->request_count; i++) {
        free(compiler->requests[i]->code.diagnosis);
        free(compiler->requests[i]);
    }
    for (size_t i = 0; i < compiler->module_count; i++)
        module_free(compiler->modules[i]);
    free(compiler->requests);
    free(compiler->modules);
    index_free(&compiler->by_slot);
    index_free(&compiler->module_by_key);
    index_free(&compiler->cached_by_point);
    cache_close(&compiler->cache);
    free(compiler);
}

const char *compiler_cache_trouble(const struct compiler *compiler) {
    return compiler->cache.trouble.message;
}

int compiler_jobs(const struct compiler *compiler) {
    return compiler->limits.jobs;
}

double compiler_variant_s(const struct compiler *compiler) {
    return compiler->limits.variant_s;
}

static uint64_t short_key(const char *hex) {
    return strtoull(label_format("%.16s", hex).text, NULL, 16);
}

static void adopt(struct compiler *compiler, struct module *module) {
    for (size_t i = 0; i < module->entry_count; i++)
        index_put(&compiler->module_by_key, short_key(module->entries[i].key),
                  compiler->module_count);
    *PUSH(compiler->modules, compiler->module_count) = module;
}

static bool take_from_modules(const struct compiler *compiler, struct request *request) {
    size_t position = 0;
    if (!index_find(&compiler->module_by_key, short_key(request->key.text), &position))
        return false;
    const struct module *module = compiler->modules[position];
    for (size_t i = module->entry_count; i-- > 0;)
        if (text_equal(module->entries[i].key, request->key.text))
            request->code = (struct code){CODE_READY, module, &module->entries[i],
                                          .entry_count = request->code.entry_count + 1};
    return request->code.module;
}

static void take_from_cache(struct compiler *compiler, struct request *request) {
    struct module *cached = cache_load(&compiler->cache, request->key.text);
    /* Their lines may have moved since. */
    if (cached && compiler->options.wants_warnings && *cached->warnings) {
        module_free(cached);
    } else if (cached) {
        adopt(compiler, cached);
        take_from_modules(compiler, request);
    }
}

static const struct code *submit(struct compiler *compiler, enum subject subject, uint64_t point) {
    const struct codegen *codegen = compiler->codegen;
    struct config config;
    size_t position = 0;
    space_config(&codegen->job->space, point, &config);
    const struct digest slot = key_slot(compiler->toolchain, codegen, subject, &config);
    if (index_find(&compiler->by_slot, short_key(slot.hex), &position)) {
        struct code *code = &compiler->requests[position]->code;
        if (code->state == CODE_SHELVED) {
            code->state = CODE_QUEUED;
            compiler->first_queued = compiler->batch_size = 0;
        }
        return code;
    }
    struct request *request = mem_alloc(1, sizeof *request);
    *request = (struct request){.subject = subject,
                                .point = point,
                                .key = key_of(slot, codegen, subject, &config),
                                .alone = subject != SUBJECT_VARIANT};
    if (subject == SUBJECT_VARIANT) {
        request->complexity = job_complexity(codegen->job, point);
        request->family = codegen_family(codegen, &config);
    }
    index_put(&compiler->by_slot, short_key(slot.hex), compiler->request_count);
    *PUSH(compiler->requests, compiler->request_count) = request;
    if (!take_from_modules(compiler, request))
        take_from_cache(compiler, request);
    compiler->batch_size = 0;
    return &request->code;
}

const struct code *compiler_variant(struct compiler *compiler, uint64_t point) {
    return submit(compiler, SUBJECT_VARIANT, point);
}

bool compiler_has(struct compiler *compiler, uint64_t point) {
    struct config config;
    size_t position = 0, cached = false;
    space_config(&compiler->codegen->job->space, point, &config);
    const struct digest slot =
        key_slot(compiler->toolchain, compiler->codegen, SUBJECT_VARIANT, &config);
    if (index_find(&compiler->by_slot, short_key(slot.hex), &position))
        return compiler->requests[position]->code.state > CODE_SHELVED;
    if (!index_find(&compiler->cached_by_point, point, &cached))
        index_put(&compiler->cached_by_point, point,
                  cached = cache_has(&compiler->cache, slot.hex));
    return cached;
}

void compiler_shelve(struct compiler *compiler) {
    for (size_t i = compiler->first_queued; i < compiler->request_count; i++)
        if (compiler->requests[i]->subject == SUBJECT_VARIANT &&
            compiler->requests[i]->code.state == CODE_QUEUED)
            compiler->requests[i]->code.state = CODE_SHELVED;
}

const struct code *compiler_reference(struct compiler *compiler) {
    return submit(compiler, SUBJECT_REFERENCE, 0);
}

const struct code *compiler_support(struct compiler *compiler) {
    return submit(compiler, SUBJECT_SUPPORT, 0);
}

/* In the child. The reply is a byte that says whether it compiled, then the module or the log. */
static void compile_batch(int socket, void *context) {
    const struct batch *batch = context;
    const struct compiler *compiler = batch->compiler;
    const struct job *job = compiler->codegen->job;
    const enum subject subject = batch->requests[0]->subject;
    struct config configs[MAX_BATCH];
    struct label keys[MAX_BATCH];
    setpgid(0, 0);
    for (size_t i = 0; i < batch->count; i++) {
        const struct request *request = batch->requests[i];
        space_config(&job->space, request->point, &configs[i]);
        keys[i] = request->key;
    }
    struct program program = {0};
    subject_program(compiler->codegen, subject, configs, batch->count, &program);
    struct text result = {0};
    const bool compiled = build_module(compiler->nvrtc, compiler->target,
                                       subject == SUBJECT_SUPPORT ? NULL : compiler->codegen,
                                       &program, keys, &result);
    MESSAGE_PUT(&result, compiled);
    message_send(socket, &result);
    text_free(&result);
    program_free(&program);
}

static void fail_batch(struct batch *batch, bool died, char *diagnosis) {
    struct request *first = batch->requests[0];
    /* A process can also be killed from outside, so a death gets a second try. */
    if (batch->count == 1 && (!died || ++first->deaths > 1)) {
        first->code = (struct code){CODE_FAILED, .diagnosis = diagnosis, .seconds = batch->ran_s};
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        batch->requests[i]->code.state = CODE_QUEUED;
        batch->requests[i]->alone = true;
    }
    free(diagnosis);
}

static double patience_s(const struct compiler *compiler, const struct batch *batch) {
    return limits_patience_s(&compiler->limits, batch->requests[0]->subject, batch->count);
}

bool compiler_may_relent(const char *diagnosis, double timeout_s) {
    return diagnosis && text_starts_with(diagnosis, late) &&
           1.001 * strtod(diagnosis + strlen(late), NULL) <
               limits_patience_s(&(struct compile_limits){.timeout_s = timeout_s}, SUBJECT_VARIANT,
                                 1);
}

static void finish_batch(struct compiler *compiler, struct batch *batch, bool answered) {
    struct text reply = {0};
    const bool received = answered && message_receive(batch->child.socket, &reply) && reply.length;
    const struct label ending = stop_batch(batch);
    const bool compiled = received && reply.data[--reply.length];
    struct module *module = compiled ? module_unpack(&reply) : NULL;
    if (module) {
        adopt(compiler, module);
        cache_store(&compiler->cache, module);
        for (size_t i = 0; i < batch->count; i++) {
            take_from_modules(compiler, batch->requests[i]);
            batch->requests[i]->code.seconds = batch->ran_s / (double)batch->count;
        }
        if (batch->requests[0]->subject == SUBJECT_VARIANT)
            limits_learn(&compiler->limits, batch->requests[0]->code.seconds);
        return;
    }
    if (!answered)
        fail_batch(batch, false,
                   text_format("%s%g s; a longer --timeout gives it more time", late,
                               patience_s(compiler, batch)));
    else if (received && !compiled)
        fail_batch(batch, false, diagnose(reply.data, compiler->nvrtc, compiler->codegen));
    else
        fail_batch(batch, true, text_format("the compiler crashed (%s)", ending.text));
    compiler->first_queued = 0;
    text_free(&reply);
}

static bool collect(struct compiler *compiler, double wait_s, gt_error *err) {
    struct pollfd watched[MAX_JOBS];
    const int count = compiler->running_count;
    for (int i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = compiler->running[i].child.socket, .events = POLLIN};
    if (count <= 0 || poll(watched, (nfds_t)count, (int)(1000 * wait_s)) < 0)
        return true;
    for (int i = count; i-- > 0;) {
        struct batch *batch = &compiler->running[i];
        /* A long gap means that the job was suspended, perhaps with its compilers. */
        batch->ran_s += MIN(clock_now_s() - batch->looked_at_s, 1);
        batch->looked_at_s = clock_now_s();
        if (watched[i].revents || batch->ran_s > patience_s(compiler, batch)) {
            if (!headers_unchanged(&compiler->codegen->headers, err))
                return false;
            finish_batch(compiler, batch, watched[i].revents);
            *batch = compiler->running[--compiler->running_count];
        }
    }
    return true;
}

static int count_running(const struct compiler *compiler, enum subject subject) {
    int count = 0;
    for (int i = 0; i < compiler->running_count; i++)
        count += compiler->running[i].requests[0]->subject == subject;
    return count;
}

static bool can_join(const struct request *request, const struct request *first) {
    return request->code.state == CODE_QUEUED && !request->alone &&
           (!first || text_equal(request->family.hex, first->family.hex));
}

static size_t count_joiners(const struct compiler *compiler, const struct request *first) {
    size_t count = 0;
    for (size_t i = compiler->first_queued; i < compiler->request_count; i++)
        count += can_join(compiler->requests[i], first);
    return count;
}

static int simplest_first(const void *left, const void *right) {
    const struct request *a = *(struct request *const *)left, *b = *(struct request *const *)right;
    return a->complexity != b->complexity ? ORDER(a->complexity, b->complexity)
                                          : ORDER(a->point, b->point);
}

/* Variants that are alike cost about the same, so they are dealt out, back and forth, among the
 * programs that start together, which then end together. */
static void fill_batch(struct compiler *compiler, struct batch *batch) {
    struct request *first = compiler->requests[compiler->first_queued];
    const bool shares = !first->alone && !compiler->codegen->job->generator->wraps_kernel;
    const size_t room = shares ? compiler->batch_size : 1;
    const size_t programs = room > 1 ? (count_joiners(compiler, first) + room - 1) / room : 1;
    const int free_jobs = compiler->limits.jobs - count_running(compiler, SUBJECT_VARIANT);
    const size_t hands = MIN(programs, (size_t)MAX(free_jobs, 1));
    struct request *deck[MAX_JOBS * MAX_BATCH];
    size_t count = 0, ours = 0;
    for (size_t i = compiler->first_queued; i < compiler->request_count && count < hands * room;
         i++)
        if (compiler->requests[i] == first || can_join(compiler->requests[i], first))
            deck[count++] = compiler->requests[i];
    mem_sort(deck, count, sizeof(struct request *), simplest_first);
    for (size_t pass = 0; pass < 2; pass++) /* the first finds whose hand it is */
        for (size_t i = 0; i < count; i++) {
            const size_t hand = i / hands % 2 ? hands - 1 - i % hands : i % hands;
            ours = deck[i] == first ? hand : ours;
            if (pass && hand == ours) {
                deck[i]->code.state = CODE_COMPILING;
                batch->requests[batch->count++] = deck[i];
            }
        }
}

static bool has_room(const struct compiler *compiler) {
    return limits_has_room(&compiler->limits, count_running(compiler, SUBJECT_VARIANT),
                           count_running(compiler, SUBJECT_REFERENCE));
}

static bool dispatch(struct compiler *compiler, gt_error *err) {
    if (!compiler->batch_size)
        compiler->batch_size = limits_batch_size(&compiler->limits, count_joiners(compiler, NULL));
    for (; compiler->first_queued < compiler->request_count && has_room(compiler);
         compiler->first_queued++) {
        if (compiler->requests[compiler->first_queued]->code.state != CODE_QUEUED)
            continue;
        struct batch *batch = &compiler->running[compiler->running_count];
        *batch = (struct batch){.compiler = compiler, .looked_at_s = clock_now_s()};
        fill_batch(compiler, batch);
        if (!child_start(&batch->child, compile_batch, batch, err))
            return false;
        compiler->running_count++;
    }
    return true;
}

bool compiler_advance(struct compiler *compiler, double wait_s, gt_error *err) {
    return dispatch(compiler, err) && collect(compiler, wait_s, err) && stop_check(err) &&
           dispatch(compiler, err);
}

bool compiler_wait(struct compiler *compiler, const struct code *code, gt_error *err) {
    const struct compiler_options *options = &compiler->options;
    while (!code_is_done(code) && code->state != CODE_SHELVED)
        if ((options->waiting && !options->waiting(options->context, err)) ||
            !compiler_advance(compiler, 0.05, err))
            return false;
    return true;
}

bool compiler_wait_reference(struct compiler *compiler, const struct code **code, uint64_t *point,
                             gt_error *err) {
    const struct job *job = compiler->codegen->job;
    *point = 0;
    if (!compiler_wait(compiler, *code, err))
        return false;
    const bool shares_source = job->reference == REFERENCE_KERNEL && !job->reference_source.text;
    for (size_t i = 0;
         shares_source && (*code)->state == CODE_FAILED && i < compiler->request_count; i++) {
        const struct request *request = compiler->requests[i];
        if (!compiler_wait(compiler, &request->code, err))
            return false;
        if (request->subject == SUBJECT_VARIANT && request->code.state == CODE_READY) {
            *point = request->point;
            *code = submit(compiler, SUBJECT_REFERENCE, *point);
            return compiler_wait(compiler, *code, err);
        }
    }
    return true;
}

char *code_entries(const struct code *code) {
    struct text names = {0};
    for (size_t i = 0; i < code->entry_count; i++)
        text_join(&names, "\n", code->entries[i].name);
    return text_take(&names);
}
