#include "compile/compiler.h"

#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/expand.h"
#include "base/index.h"
#include "base/process.h"
#include "compile/cache.h"
#include "compile/diagnose.h"
#include "compile/stand_ins.h"

/* A program has a fixed cost of some five small kernels, which ten variants spread well enough. */
enum { MAX_BATCH = 10, MAX_JOBS = 256, DEADLINE_S = 600 };

enum subject { SUBJECT_VARIANT, SUBJECT_REFERENCE, SUBJECT_SUPPORT };

struct request {
    struct code code;
    enum subject subject;
    uint64_t point;
    struct digest key, family;
    bool alone; /* its program failed, and one of the others may be to blame */
    int deaths;
};

struct batch {
    const struct compiler *compiler;
    struct request *requests[MAX_BATCH];
    size_t count;
    struct child child;
    double deadline_s;
};

struct compiler {
    const struct codegen *codegen;
    const struct nvrtc *nvrtc;
    struct target target;
    struct hash toolchain; /* all that shapes the code, but for its source */
    struct cache cache;
    struct request **requests;
    size_t request_count, first_queued, batch_size;
    struct index by_key, module_by_key;
    struct module **modules;
    size_t module_count;
    struct batch running[MAX_JOBS];
    int jobs, running_count;
};

static struct hash hash_toolchain(const struct nvrtc *nvrtc, struct target target) {
    struct hash hash = hash_start();
    const int facts[] = {nvrtc->version, target.arch, target.ptx, target.suffix};
    hash_bytes(&hash, facts, sizeof facts);
    hash_string(&hash, GRIDTUNE_VERSION);
    hash_string(&hash, stand_ins_digest().hex);
    hash_string(&hash, nvrtc->path);
    hash_string(&hash, nvrtc->nvcc.identity);
    for (size_t i = 0; i < nvrtc->folder_count; i++)
        hash_string(&hash, nvrtc->folders[i]);
    return hash;
}

struct compiler *compiler_open(const struct codegen *codegen, const struct nvrtc *nvrtc,
                               struct target target, int jobs) {
    struct compiler *compiler = mem_alloc(1, sizeof *compiler);
    compiler->codegen = codegen;
    compiler->nvrtc = nvrtc;
    compiler->target = target;
    compiler->toolchain = hash_toolchain(nvrtc, target);
    compiler->jobs = MIN(jobs > 0 ? jobs : core_count(), MAX_JOBS - 2);
    cache_open(&compiler->cache);
    return compiler;
}

void compiler_close(struct compiler *compiler) {
    if (!compiler)
        return;
    for (int i = 0; i < compiler->running_count; i++)
        child_stop(&compiler->running[i].child);
    for (size_t i = 0; i < compiler->request_count; i++) {
        free(compiler->requests[i]->code.diagnosis);
        free(compiler->requests[i]);
    }
    for (size_t i = 0; i < compiler->module_count; i++)
        module_free(compiler->modules[i]);
    free(compiler->requests);
    free(compiler->modules);
    index_free(&compiler->by_key);
    index_free(&compiler->module_by_key);
    cache_close(&compiler->cache);
    free(compiler);
}

const char *compiler_cache_trouble(const struct compiler *compiler) {
    return compiler->cache.trouble.message;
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
    if (!index_find(&compiler->module_by_key, short_key(request->key.hex), &position))
        return false;
    const struct module *module = compiler->modules[position];
    for (size_t i = module->entry_count; i-- > 0;)
        if (text_equal(module->entries[i].key, request->key.hex))
            request->code = (struct code){CODE_READY, module, &module->entries[i],
                                          request->code.entry_count + 1, NULL};
    return request->code.module;
}

static struct digest full_key(const struct compiler *compiler, enum subject subject,
                              const char *content) {
    struct hash hash = compiler->toolchain;
    hash_bytes(&hash, &subject, sizeof subject);
    hash_string(&hash, content);
    return hash_digest(&hash);
}

static const struct code *submit(struct compiler *compiler, struct request wanted,
                                 const char *content) {
    wanted.key = full_key(compiler, wanted.subject, content);
    size_t position = 0;
    if (index_find(&compiler->by_key, short_key(wanted.key.hex), &position))
        return &compiler->requests[position]->code;
    struct request *request = mem_copy(&wanted, sizeof wanted);
    index_put(&compiler->by_key, short_key(wanted.key.hex), compiler->request_count);
    *PUSH(compiler->requests, compiler->request_count) = request;
    struct module *cached =
        take_from_modules(compiler, request) ? NULL : cache_load(&compiler->cache, wanted.key.hex);
    if (cached) {
        adopt(compiler, cached);
        take_from_modules(compiler, request);
    }
    compiler->batch_size = 0;
    return &request->code;
}

const struct code *compiler_variant(struct compiler *compiler, uint64_t point) {
    struct config config;
    space_config(&compiler->codegen->job->space, point, &config);
    const struct request request = {.point = point,
                                    .family = codegen_family(compiler->codegen, &config)};
    return submit(compiler, request, codegen_key(compiler->codegen, &config).hex);
}

static const struct code *request_reference(struct compiler *compiler, uint64_t point) {
    struct config config;
    space_config(&compiler->codegen->job->space, point, &config);
    const struct request request = {.subject = SUBJECT_REFERENCE, .point = point, .alone = true};
    return submit(compiler, request, codegen_family(compiler->codegen, &config).hex);
}

const struct code *compiler_reference(struct compiler *compiler) {
    return request_reference(compiler, 0);
}

const struct code *compiler_support(struct compiler *compiler) {
    struct program program = {0};
    codegen_support(compiler->codegen, &program);
    const struct request request = {.subject = SUBJECT_SUPPORT, .alone = true};
    const struct code *code = submit(compiler, request, program.source.data);
    program_free(&program);
    return code;
}

/* In the child. The reply is a byte that says whether it compiled, then the module or the log. */
static void compile_batch(int socket, void *context) {
    const struct batch *batch = context;
    const struct compiler *compiler = batch->compiler;
    const struct job *job = compiler->codegen->job;
    const enum subject subject = batch->requests[0]->subject;
    struct config configs[MAX_BATCH];
    struct digest keys[MAX_BATCH];
    for (size_t i = 0; i < batch->count; i++) {
        const struct request *request = batch->requests[i];
        space_config(&job->space, request->point, &configs[i]);
        keys[i] = request->key;
    }
    struct program program = {0};
    if (subject == SUBJECT_SUPPORT)
        codegen_support(compiler->codegen, &program);
    else if (subject == SUBJECT_REFERENCE)
        codegen_reference(compiler->codegen, configs, &program);
    else
        codegen_variants(compiler->codegen, configs, batch->count, &program);
    struct text result = {0};
    const bool compiled = module_compile(compiler->nvrtc, compiler->target,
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
        first->code = (struct code){.state = CODE_FAILED, .diagnosis = diagnosis};
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        batch->requests[i]->code.state = CODE_QUEUED;
        batch->requests[i]->alone = true;
    }
    free(diagnosis);
}

static void finish_batch(struct compiler *compiler, struct batch *batch, bool answered) {
    struct text reply = {0};
    const bool received = answered && message_receive(batch->child.socket, &reply) && reply.length;
    const struct label ending = child_stop(&batch->child);
    const bool compiled = received && reply.data[--reply.length];
    struct module *module = compiled ? module_unpack(&reply) : NULL;
    if (module) {
        adopt(compiler, module);
        cache_store(&compiler->cache, module);
        for (size_t i = 0; i < batch->count; i++)
            take_from_modules(compiler, batch->requests[i]);
        return;
    }
    if (!answered)
        fail_batch(batch, false, text_format("the compiler ran for over %d s", DEADLINE_S));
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
        if (watched[i].revents || clock_now_s() > batch->deadline_s) {
            if (!headers_unchanged(&compiler->codegen->headers, err))
                return false;
            finish_batch(compiler, batch, watched[i].revents);
            *batch = compiler->running[--compiler->running_count];
        }
    }
    return true;
}

/* As many variants to a program as still gives every core the same number of programs. */
static size_t choose_batch_size(const struct compiler *compiler) {
    size_t queued = 0;
    for (size_t i = compiler->first_queued; i < compiler->request_count; i++)
        queued += compiler->requests[i]->code.state == CODE_QUEUED && !compiler->requests[i]->alone;
    const size_t jobs = (size_t)compiler->jobs, per_job = MAX((queued + jobs - 1) / jobs, 1);
    const size_t rounds = (per_job + MAX_BATCH - 1) / MAX_BATCH;
    return (per_job + rounds - 1) / rounds;
}

static void fill_batch(struct compiler *compiler, struct batch *batch) {
    const struct request *first = compiler->requests[compiler->first_queued];
    const bool shares = !first->alone && !compiler->codegen->job->generator->wraps_kernel;
    const size_t room = shares ? compiler->batch_size : 1;
    for (size_t i = compiler->first_queued; i < compiler->request_count && batch->count < room;
         i++) {
        struct request *request = compiler->requests[i];
        if (request == first || (request->code.state == CODE_QUEUED && !request->alone &&
                                 text_equal(request->family.hex, first->family.hex))) {
            request->code.state = CODE_COMPILING;
            batch->requests[batch->count++] = request;
        }
    }
}

/* The reference and the support kernels are brief, and must not push a full program back a round.
 */
static bool has_room(const struct compiler *compiler) {
    int busy = 0;
    for (int i = 0; i < compiler->running_count; i++)
        busy += compiler->running[i].requests[0]->subject == SUBJECT_VARIANT;
    return busy < compiler->jobs;
}

static bool dispatch(struct compiler *compiler, gt_error *err) {
    if (!compiler->batch_size)
        compiler->batch_size = choose_batch_size(compiler);
    for (; compiler->first_queued < compiler->request_count && has_room(compiler);
         compiler->first_queued++) {
        if (compiler->requests[compiler->first_queued]->code.state != CODE_QUEUED)
            continue;
        struct batch *batch = &compiler->running[compiler->running_count];
        *batch = (struct batch){.compiler = compiler, .deadline_s = clock_now_s() + DEADLINE_S};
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
    while (!code_is_done(code))
        if (!compiler_advance(compiler, 1, err))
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
            *code = request_reference(compiler, *point);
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
