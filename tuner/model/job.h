/* A job: what to tune, as plain data and callbacks, so that no layer but lua/ sees Lua. */
#ifndef MODEL_JOB_H
#define MODEL_JOB_H

#include "base/hash.h"
#include "model/config.h"
#include "model/device.h"
#include "model/plan.h"
#include "model/type.h"

enum { JOB_MAX_ARGUMENTS = 64, JOB_MAX_HOST_VALUES = 1 << 24 /* for a reference function */ };

enum kind { KIND_MAP, KIND_REDUCE, KIND_OWN, KIND_IMPORTED };
extern const char *const kind_names[];

static inline bool kind_is_template(enum kind kind) {
    return kind == KIND_MAP || kind == KIND_REDUCE;
}

/* A template sees any size as one run of elements. */
static inline struct size kind_size(enum kind kind, struct size size) {
    return kind_is_template(kind) ? size_1d(size_elements(size)) : size;
}

/* A reduction's scratch memory has a slot for each block's total. */
enum {
    REDUCE_MAX_BLOCKS = PLAN_MAX_STRIDING_BLOCKS,
    REDUCE_SLOT_BYTES = 16,
    REDUCE_WORKSPACE_BYTES = REDUCE_SLOT_BYTES * REDUCE_MAX_BLOCKS
};

enum role { ROLE_INPUT, ROLE_OUTPUT, ROLE_INOUT, ROLE_SCALAR, ROLE_CONSTANT };
extern const char *const role_names[];

static inline bool role_is_written(enum role role) {
    return role == ROLE_OUTPUT || role == ROLE_INOUT;
}

static inline bool role_is_pointer(enum role role) {
    return role == ROLE_INPUT || role_is_written(role);
}

enum fill_kind { FILL_RANGE, FILL_FUNCTION, FILL_FILE };

struct fill {
    enum fill_kind kind;
    struct value low, high; /* seeded random values; a constant where the two are equal */
    const char *path;
};

struct argument {
    const char *name;
    enum role role;
    const struct type *type;
    int lanes; /* 4 for float4 */
    int align; /* bytes that the application promises, or 0 */
    struct fill fill;
    double abs_tolerance, rel_tolerance; /* a negative abs scales with the reference's values */
    int line;
};

/* The bytes to which an application's pointer must be aligned. Unless told, a kernel of one's own
 * may use the widest loads. */
static inline int argument_align(const struct argument *argument, bool own_kernel) {
    return !own_kernel ? argument->type->bytes : argument->align ? argument->align : 16;
}

/* CUDA from the user, and where to point when it does not compile. */
struct snippet {
    const char *text, *file;
    int line;
};

enum reference_kind { REFERENCE_NAIVE, REFERENCE_KERNEL, REFERENCE_FUNCTION, REFERENCE_NONE };

struct job;

/* The parts of a job that the script computes. `argument` is a position in job->arguments. */
struct job_calls {
    bool (*allows)(const struct job *, const struct config *, const struct device *, struct size,
                   bool *allowed, gt_error *);
    bool (*plan)(const struct job *, bool of_reference, const struct config *,
                 const struct device *, struct size, struct plan *, gt_error *);
    bool (*count)(const struct job *, size_t argument, struct size, int64_t *count, gt_error *);
    bool (*scalar)(const struct job *, size_t argument, struct size, void *bytes, gt_error *);
    bool (*fill)(const struct job *, size_t argument, struct size, int64_t first, int64_t count,
                 void *values, gt_error *);
    /* Reads and writes one host array per argument, of counts[argument] values. */
    bool (*reference)(const struct job *, struct size, void *const *arrays, const int64_t *counts,
                      gt_error *);
};

struct job {
    const char *name, *path;
    enum kind kind;
    struct argument *arguments;
    size_t argument_count;
    struct size *sizes;
    size_t size_count;
    struct space space;
    bool has_space;

    struct snippet body, helpers;             /* templates */
    struct snippet identity, combine, finish; /* reduce */
    const struct type *accumulator;           /* reduce */
    struct snippet source;                    /* own kernels */
    const char *kernel;                       /* own kernels */
    const char **flags, **include_paths;      /* NULL-terminated */
    int64_t size_multiple;                    /* right at any multiple of this; 0 promises none */
    enum reference_kind reference;
    struct snippet reference_source; /* a template's other body, or another file of kernels */
    const char *reference_kernel;

    /* Covers all in the script that shapes the code or its check; not the space or the sizes. */
    struct digest fingerprint;
    const struct job_calls *calls;
    void *state; /* the callbacks' own */
    struct arena arena;
};

#endif
