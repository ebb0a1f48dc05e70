/* Compiles variants on all cores, in processes, so that a compiler that crashes or hangs takes
 * nothing with it. Each piece of code is compiled once, however often it is asked for. */
#ifndef COMPILE_COMPILER_H
#define COMPILE_COMPILER_H

#include "compile/module.h"

enum code_state { CODE_QUEUED, CODE_SHELVED, CODE_COMPILING, CODE_READY, CODE_FAILED };

/* One variant's kernels. It lives as long as its compiler. */
struct code {
    enum code_state state;
    const struct module *module; /* when ready */
    const struct module_entry *entries;
    size_t entry_count;
    char *diagnosis; /* when failed */
    double seconds;  /* its part of a compiler's time; 0 if it was cached */
};

/* Zeroed, they allow a program ten minutes. */
struct compiler_options {
    double timeout_s;                           /* for a variant, beyond which it fails */
    double budget_s;                            /* of a run, whose first results must come soon */
    bool (*waiting)(void *context, gt_error *); /* some twenty times a second; it can end a wait */
    void *context;
    bool wants_warnings; /* so cached code that has some is compiled again */
};

struct compiler;

/* `jobs` is the number of processes; 0 means one per core. */
struct compiler *compiler_open(const struct codegen *codegen, const struct nvrtc *nvrtc,
                               struct target target, int jobs);
void compiler_set_options(struct compiler *compiler, struct compiler_options options);
void compiler_close(struct compiler *compiler);
const char *compiler_cache_trouble(const struct compiler *compiler); /* or NULL */
int compiler_jobs(const struct compiler *compiler);
double compiler_variant_s(const struct compiler *compiler); /* what one has lately taken, or 0 */
/* Whether that variant's code is compiled, cached or being compiled. */
bool compiler_has(struct compiler *compiler, uint64_t point);
/* Whether a variant that failed so ran late under another timeout than this. */
bool compiler_may_relent(const char *diagnosis, double timeout_s);

/* These only queue: ask for all that is wanted before waiting, so that programs can be shared. */
const struct code *compiler_variant(struct compiler *compiler, uint64_t point);
const struct code *compiler_reference(struct compiler *compiler);
const struct code *compiler_support(struct compiler *compiler);
/* Variants that have not started wait until they are asked for again. */
void compiler_shelve(struct compiler *compiler);

/* Collects what has finished and starts more, waiting up to `wait_s` for something to finish. */
bool compiler_advance(struct compiler *compiler, double wait_s, gt_error *err);
bool compiler_wait(struct compiler *compiler, const struct code *code, gt_error *err);

/* Waits for the reference. Where it shares a file with a kernel that the parameters' first values
 * do not suit, it is built again like the first variant that compiles; `point` is the config used.
 */
bool compiler_wait_reference(struct compiler *compiler, const struct code **code, uint64_t *point,
                             gt_error *err);

/* The names of its kernels, one to a line. The caller frees them. */
char *code_entries(const struct code *code);

static inline bool code_is_done(const struct code *code) {
    return code->state == CODE_READY || code->state == CODE_FAILED;
}

#endif
