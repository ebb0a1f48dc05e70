/* A job: what to tune, as plain data and callbacks, so that no layer but lua/ sees Lua. */
#ifndef MODEL_JOB_H
#define MODEL_JOB_H

#include "base/hash.h"
#include "model/config.h"
#include "model/device.h"
#include "model/objective.h"
#include "model/size.h"
#include "model/type.h"

enum { JOB_MAX_HOST_VALUES = 1 << 24 /* for a reference function */ };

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
    struct value imaginary; /* of a complex constant */
    const char *path;
    int seed; /* it has the values of this argument, counted from 1; or 0 */
    bool is_default;
};

enum { MAX_HALO = 8 };

/* What lies beyond the ends of an array with a halo or an `at`. For the latter, the first is a
 * failure, and a written array skips what lies in the last. */
enum border { BORDER_PADDED, BORDER_CLAMP, BORDER_WRAP, BORDER_CONSTANT };

/* A number plus multiples of the dims' indices and extents. */
struct affine {
    int64_t constant, of_index[MAX_DIMS], of_extent[MAX_DIMS];
};

enum subscript_kind { SUBSCRIPT_RUN_OVER, SUBSCRIPT_SHORT, SUBSCRIPT_INDEXED };

/* How the code gets along one of an array's dims, or along a part of a split one. An index is among
 * the job's keys, as in "at rows of x". */
struct subscript {
    int dim, axis; /* the latter counts the array's own dims */
    enum subscript_kind kind;
    const struct affine *affine; /* if its index has that form */
};

/* How the values meet that are written to one place of an array. */
enum combine { COMBINE_NONE, COMBINE_SUM, COMBINE_MAX, COMBINE_MIN };

struct argument {
    const char *name;
    enum role role;
    int line;
    const struct type *type;
    int lanes; /* 4 for float4 */
    int align; /* bytes that the application promises, or 0 */
    struct fill fill;
    struct fill answer; /* what it must hold afterwards, if the reference is stored */
    double abs_tolerance, rel_tolerance; /* a negative abs scales with the reference's values */
    bool has_tolerance;                  /* the script gave them, so nothing else is allowed for */
    /* Of a kernel of one's own, as in a struct access. */
    bool any_length;
    int mirrors, member_of, offset;
    /* In a script with `dims`. */
    int rank, dims[MAX_RANK];           /* those that it spans, outermost first */
    int halo[MAX_RANK];                 /* how far the code reads along each of them */
    const struct subscript *subscripts; /* in the same order */
    size_t subscript_count;
    unsigned loops; /* the dims that the code runs over and along which it moves in this array */
    bool is_index;  /* it holds integers, which are offsets or which an `at` or a length reads */
    bool scatters;  /* several elements may write one place of it */
    bool has_strides;
    enum combine combine;
    unsigned offsets_of; /* the dim along which it says where each row starts, or 0 */
    enum border border;  /* the script's `edge` */
    int view_of; /* for tuning it lies in the buffer of this argument, counted from 1; or 0 */
    const char *beyond;    /* the number there, as code, if it is constant */
    const char *dim_names; /* those that it spans, with commas between */
    /* Of the layout to tune for: a bit for the dimension whose stride is 1, and one for each that
     * runs on into the next. */
    unsigned unit, joined;
};

/* Where the elements of an array lie, in elements from the start of its buffer. */
struct layout {
    int64_t offset, strides[MAX_RANK];
};

/* The strides of a recorded call, which take the place of the script's at that size. */
struct given_layout {
    struct size size;
    const int64_t **strides;    /* for each argument; NULL is dense */
    const char *json;           /* the same, as it is stored */
    bool is_scripted;           /* they are the script's own after all */
    const char *order;          /* see generate/layouts.h; NULL for the script's */
    struct argument *arguments; /* with the `unit` and `joined` of that order */
};

/* The indices of a recorded call, which take the place of an argument's fill at that size. */
struct given_values {
    struct size size;
    const char *name, *path;
};

/* CUDA from the user, and where to point when it does not compile. */
struct snippet {
    const char *text, *file;
    int line;
    /* NULL unless it includes local headers: the text with the path of each, and with its contents.
     */
    const char *located, *expanded;
};

/* One of the keys of its generator that a script gave. A type is its name. */
struct keyed {
    const char *key;
    struct snippet value;
};

/* One of a script's `totals`. Its code is among the keys, as in "expression of t". */
struct total {
    const char *name, *how;  /* the latter is NULL if it has an identity and a combine */
    const struct type *type; /* or NULL for that of the expression */
    int lanes;
    unsigned along; /* a bit for each dim that it runs over */
    bool running, exclusive, reverse;
    int k; /* of a topk */
};

/* One of the script's `types`, as it is in this job. */
struct alias {
    const char *name;
    const struct type *type;
    int lanes;
};

/* One parameter of a kernel of one's own. Structs, tensor maps and counts of blocks have no type.
 */
struct own_parameter {
    const char *name;
    enum supply source;
    int which;
    enum role role;
    const struct type *type;
    int lanes;
};

struct own_step {
    const char *kernel;
    struct own_parameter *parameters;
    size_t parameter_count;
};

/* What a script's `verify` is shown. */
struct exhibit {
    const struct config *config;
    struct size size;
    /* An argument's values on the host: the variant's or the reference's. NULL if the GPU failed.
     */
    const void *(*fetch)(void *context, size_t argument, bool wanted);
    void *context;
    int64_t counts[MAX_ARGUMENTS];
};

enum reference_kind {
    REFERENCE_NAIVE,
    REFERENCE_KERNEL,
    REFERENCE_FUNCTION,
    REFERENCE_NONE,
    REFERENCE_STORED
};

/* What an input's indices are for. The speed of the last three depends on how evenly they fall. */
enum index_use { INDEX_ANY, INDEX_DISTINCT, INDEX_COMBINED, INDEX_LENGTHS, INDEX_OFFSETS };

struct index_range {
    bool is_index;
    bool may_stray; /* all those indices have an edge */
    int64_t low, high;
    enum index_use use;
};

struct job;
struct generator;

/* The parts of a job that the script computes. `argument` is a position in job->arguments. */
struct job_calls {
    bool (*allows)(const struct job *, const struct config *, const struct device *, struct size,
                   bool *allowed, gt_error *);
    bool (*plan)(const struct job *, bool of_reference, const struct config *,
                 const struct device *, struct size, struct plan *, gt_error *);
    /* Sets which of the size and the device the two functions above read for this config. */
    bool (*reads)(const struct job *, const struct config *, const struct device *, struct size,
                  struct rule *, gt_error *);
    /* Asks both, briefly, about a size that the script never named. False if either fails there. */
    bool (*guess)(const struct job *, const struct config *, const struct device *, struct size,
                  bool *allowed, int64_t *shared);
    /* 0 if the argument has no count. */
    bool (*count)(const struct job *, size_t argument, struct size, int64_t *count, gt_error *);
    /* Changes what the argument's `strides` and `view` say of a dense layout. */
    bool (*layout)(const struct job *, size_t argument, struct size, struct layout *, gt_error *);
    bool (*scalar)(const struct job *, size_t argument, struct size, void *bytes, gt_error *);
    /* The values that keep in range each index that the argument is part of. */
    bool (*indices)(const struct job *, size_t argument, struct size, struct index_range *,
                    gt_error *);
    /* The share of an input's elements that the script's lengths leave to be read. */
    bool (*within)(const struct job *, size_t argument, struct size, double *share, gt_error *);
    /* The argument's fill, or its answer. */
    bool (*fill)(const struct job *, size_t argument, bool answer, struct size, int64_t first,
                 int64_t count, void *values, gt_error *);
    /* Reads and writes one host array per argument, of counts[argument] values. */
    bool (*reference)(const struct job *, struct size, void *const *arrays, const int64_t *counts,
                      gt_error *);
    bool (*defines)(const struct job *, const struct config *, struct arena *,
                    struct config *macros, gt_error *);
    /* Changes `bytes` if the script says what a launch moves. */
    bool (*bytes)(const struct job *, struct size, int64_t *bytes, gt_error *);
    /* Leaves `objection` empty if the outputs pass. */
    bool (*verify)(const struct job *, const struct exhibit *, struct text *objection, gt_error *);
    /* Only where the objective is a function. */
    bool (*score)(const struct job *, const struct metrics *, const struct config *, struct score *,
                  gt_error *);
};

struct job {
    const char *name, *path;
    const struct generator *generator;
    struct argument *arguments;
    size_t argument_count;
    struct size *sizes;
    size_t size_count;
    struct space space;
    bool has_space;
    const char *objective; /* NULL if none is named */

    struct alias *aliases;
    size_t alias_count;
    const char *types;   /* the same as "T=f16", or "" */
    size_t combinations; /* of the script's types; this job is of one */

    const char **size_dims; /* their names, outermost first */
    size_t rank;            /* 0 if the script names none */
    /* Those and the further ones, as in a contract. There are no formulas if there are none. */
    const char **dims;
    size_t dim_count, loop_count, formula_count;
    const int64_t *formulas, *formula_ends;
    unsigned ragged; /* a bit for each that has lengths or offsets; set by the generator */
    struct total *totals;
    size_t total_count;
    const struct given_layout *layouts; /* the sizes to tune, if not with the script's strides */
    size_t layout_count;
    const struct given_values *values;
    size_t value_count;
    struct argument *scripted; /* with those, the arguments in the script's own order */

    struct keyed *keys;
    size_t key_count;
    const char *compiler;                /* "nvcc", or NULL for NVRTC */
    const char **flags, **include_paths; /* NULL-terminated */
    enum reference_kind reference;
    struct snippet reference_source; /* a template's other body, or another file of kernels */

    /* Of a kernel of one's own. Each list of steps ends with a NULL kernel. */
    const struct own_step *steps, *reference_steps;
    const struct config *reference_config; /* if the reference is one config of the same steps */
    int64_t size_multiple[3];              /* right at any multiples of these; zeros promise none */
    int64_t struct_bytes[MAX_STRUCTS];
    bool has_defines, has_verify;

    /* Covers all in the script that shapes the code or its check; not the space or the sizes. */
    struct digest fingerprint;
    struct digest texts;      /* of the script and the files that it read, as they were */
    struct digest lineage;    /* the same less the types */
    struct contract contract; /* set by codegen_check */
    const void *prepared;     /* what its generator's `prepare` worked out */
    const struct job_calls *calls;
    void *state; /* the callbacks' own */
    struct arena arena;
};

static inline bool job_has_role(const struct job *job, enum role role) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (job->arguments[i].role == role)
            return true;
    return false;
}

/* Its text is NULL if the script did not give that key. */
static inline const struct snippet *job_key(const struct job *job, const char *key) {
    static const struct snippet none;
    for (size_t i = 0; i < job->key_count; i++)
        if (text_equal(job->keys[i].key, key))
            return &job->keys[i].value;
    return &none;
}

static inline bool argument_has(const struct argument *argument, enum subscript_kind kind) {
    bool found = false;
    for (size_t i = 0; i < argument->subscript_count; i++)
        found |= argument->subscripts[i].kind == kind;
    return found;
}

static inline bool argument_is_indexed(const struct argument *argument) {
    return argument_has(argument, SUBSCRIPT_INDEXED);
}

/* The dim along which rows are packed end to end, or 0. The last that is run over counts them. */
static inline unsigned job_entries(const struct job *job) {
    unsigned dim = 0;
    for (size_t i = 0; i < job->argument_count; i++)
        dim |= job->arguments[i].offsets_of;
    return dim;
}

/* Whether the code may leave some of an output out, which is then 0 or its combine's identity. */
static inline bool job_clears(const struct job *job, const struct argument *argument) {
    return argument->role == ROLE_OUTPUT &&
           (argument_is_indexed(argument) || argument->loops & job->ragged);
}

/* Of these dims, the ones whose extents multiply to a number of elements. An entry has one row. */
static inline unsigned dims_counted(unsigned dims, unsigned entries, int loop_count) {
    return dims & entries ? dims & ~(1U << (loop_count - 1)) : dims;
}

/* A bit for each dim that the code runs over. */
static inline unsigned job_loops(const struct job *job) {
    return (1U << job->loop_count) - 1;
}

/* What the script's `defines` gives for a config, and else the config itself. */
static inline bool job_macros(const struct job *job, const struct config *config,
                              struct arena *arena, struct config *macros, gt_error *err) {
    *macros = *config;
    return !job->has_defines || job->calls->defines(job, config, arena, macros, err);
}

/* NULL where the script's strides hold. */
static inline const struct given_layout *job_layout(const struct job *job, struct size size) {
    for (size_t i = 0; i < job->layout_count; i++)
        if (size_equal(job->layouts[i].size, size))
            return &job->layouts[i];
    return NULL;
}

#endif
