/* libgridtune: query and launch the kernels that gridtune has tuned. See docs/library.md.
 *
 * No function prints, exits or tunes. One that fails returns a status, and gt_last_error says why.
 * A handle may be used from many threads at once. A struct begins with its own size, so that it can
 * grow in later versions: start each from its GT_..._INIT. */
#ifndef GRIDTUNE_H
#define GRIDTUNE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define GT_STRUCT_INIT(type) (gt_initial<type>())
#else
#define GT_STRUCT_INIT(type)                                                                       \
    { .struct_size = sizeof(type) }
#endif

#define GT_API __attribute__((visibility("default")))

typedef enum gt_status {
    GT_OK = 0,
    GT_NOT_FOUND = 1, /* no such database, kernel, device or timing mode */
    GT_INVALID_ARGUMENT = 2,
    GT_NO_GPU = 3,
    GT_DATABASE_ERROR = 4,
    GT_CUDA_ERROR = 5,
    GT_UNVERIFIED = 6, /* the kernel is not known to be right for this call */
    GT_OUT_OF_MEMORY = 7
} gt_status;

/* The message of this thread's latest failure. It lasts until the next. */
GT_API const char *gt_last_error(void);
GT_API const char *gt_version(void);

typedef struct gt_db gt_db;

/* A NULL path means $GRIDTUNE_DB, else the file that the gridtune command uses. A handle remembers
 * what it has read, so open another to see results that were stored since. */
GT_API gt_status gt_open(const char *path, gt_db **db);
GT_API void gt_close(gt_db *db);

/* Wherever options are taken, NULL means all zeros. */
typedef struct gt_options {
    size_t struct_size;
    /* Part of the name of a device in the database, or the index of a GPU here, such as "0", which
     * loads the driver. NULL is the GPU that is current at the first such query, if the program
     * has started the driver, and else the device that was tuned last. */
    const char *device;
    int warm;    /* the results of --l2 warm */
    int chained; /* the results of --chained, and launches that overlap the one before */
    /* With an arch, such as 89, `device` and these describe a GPU that need not be here or in the
     * database. It borrows from the most similar one. Zero means not known. */
    int arch, sm_count;
    int64_t memory_bytes, l2_bytes;
    double peak_gbps;
    /* Which signature, as in "T=f16". A name is one of the script's `types`, or an argument. NULL
     * is the signature that was tuned last. */
    const char *types;
    /* Whose winners: "time", "energy", or "function" for the script's function that was tuned last.
     * NULL is time if that has results, and else the objective that was tuned last. */
    const char *objective;
    /* A hash from gt_kernel_definition or `gridtune run --json`. That definition answers, whichever
     * is current; for other `types`, one from the same script and options does. */
    const char *definition;
} gt_options;
#define GT_OPTIONS_INIT GT_STRUCT_INIT(gt_options)

typedef enum gt_match {
    GT_MATCH_EXACT = 0,
    GT_MATCH_NEAREST = 1, /* between or near tuned sizes */
    GT_MATCH_FAR = 2,     /* more than 8 times outside them */
    GT_MATCH_BORROWED = 3,
    GT_MATCH_PINNED = 4
} gt_match;

/* Its pointers last as long as the handle that it came from. */
typedef struct gt_answer {
    size_t struct_size;
    gt_match match;      /* pinned, else borrowed, else the same as size_match */
    gt_match size_match; /* exact, nearest or far */
    int verified;        /* known to be right at this size */
    int replayed;        /* the times came from a file */
    const char *source_device;
    const char *config;                 /* as a JSON object */
    unsigned grid[3], block[3], shared; /* the grid is all zeros for imported results */
    int64_t tuned_size[3];              /* the nearest */
    double time_us;                     /* at that size, unless the config did not run there */
    /* Its worse loss at the tuned sizes on either side (0.02 is 2%), or -1 if unknown. */
    double loss;
    const void *internal;
} gt_answer;
#define GT_ANSWER_INIT GT_STRUCT_INIT(gt_answer)

/* After the first call for a kernel and device, these take no lock, no SQL and no allocation. */
GT_API gt_status gt_query(gt_db *db, const char *name, int64_t n, const gt_options *options,
                          gt_answer *answer);
GT_API gt_status gt_query_3d(gt_db *db, const char *name, const int64_t size[3],
                             const gt_options *options, gt_answer *answer);
/* For a size of `rank` dimensions. Unless it is NULL, `tuned_size` gets all of the nearest one. */
enum { GT_MAX_RANK = 6 };
GT_API gt_status gt_query_nd(gt_db *db, const char *name, const int64_t *size, size_t rank,
                             const gt_options *options, gt_answer *answer,
                             int64_t tuned_size[GT_MAX_RANK]);
/* One parameter of the answer's config, or `otherwise` if it has none of that name and kind. */
GT_API int64_t gt_config_int(const gt_answer *answer, const char *name, int64_t otherwise);
GT_API double gt_config_real(const gt_answer *answer, const char *name, double otherwise);
GT_API const char *gt_config_text(const gt_answer *answer, const char *name, const char *otherwise);
GT_API const char *gt_match_name(gt_match match);

typedef struct gt_kernel gt_kernel;

/* Loads a kernel's winners into the thread's current CUDA context. With none, or if the options
 * give another GPU's index, it takes that GPU's primary context. No function changes which context
 * is current, except that a program which has not started the driver gets this one from its first
 * load. Load before capturing a graph. The kernel does not need `db` afterwards. */
GT_API gt_status gt_load(gt_db *db, const char *name, const gt_options *options,
                         gt_kernel **kernel);
/* Its launches must have ended, and no graph that holds one may be launched again. */
GT_API void gt_unload(gt_kernel *kernel);

/* `args` has the address of each of the script's arguments, in order, as for cuLaunchKernel: of a
 * device pointer, a scalar or a struct, but of no scratch buffer or tensor map. `stream` is a
 * cudaStream_t or a CUstream; NULL is the legacy default stream. */
GT_API gt_status gt_launch(gt_kernel *kernel, int64_t n, void *const *args, void *stream);

typedef struct gt_launch_options {
    size_t struct_size;
    int64_t size[3]; /* set all three; an unused dimension is 1 */
    void *stream;
    /* NULL lets the library find scratch memory for the call. Else it is gt_workspace_bytes of
     * device memory that was zeroed once, and that no other launch uses meanwhile. */
    void *workspace;
    size_t workspace_bytes;
    int64_t
        more_size[3]; /* for gt_launch_arrays, the fourth to sixth extents; set all three or none */
    /* If not zero, the call returns once the launch has ended, unless it is captured. */
    int64_t waits;
} gt_launch_options;
#define GT_LAUNCH_OPTIONS_INIT GT_STRUCT_INIT(gt_launch_options)

/* Both take arrays as dense, and so refuse a kernel whose script gives an array `strides`. */
GT_API gt_status gt_launch_ex(gt_kernel *kernel, const gt_launch_options *options,
                              void *const *args);

/* One of the script's arguments, or a field of one that is a struct. It never grows, so it does not
 * begin with its size. */
typedef struct gt_array {
    void *data;             /* the device pointer itself; for a scalar, its address on the host */
    const char *type;       /* such as "bf16" or "bfloat16"; NULL is not checked */
    size_t rank;            /* 0 for a scalar, and for one value on the device */
    const int64_t *shape;   /* in the order of the argument's own dims */
    const int64_t *strides; /* in elements, of any sign; NULL is dense */
} gt_array;

/* Takes the size from the shapes, and checks that they agree. `options` may be NULL; its size
 * counts only where no array tells it. Only the array template takes arrays that are not dense.
 * Where a script's first dim is only a batch, its arrays may have several in that one's place. */
GT_API gt_status gt_launch_arrays(gt_kernel *kernel, const gt_array *arrays, size_t count,
                                  const gt_launch_options *options);
/* What that launch would choose. */
GT_API gt_status gt_kernel_query_arrays(const gt_kernel *kernel, const gt_array *arrays,
                                        size_t count, const gt_launch_options *options,
                                        gt_answer *answer);

/* One of the script's arguments, as any number of arrays. A scalar, or one value on the device, has
 * one. */
typedef struct gt_list {
    const gt_array *arrays;
    size_t count;
} gt_list;

/* Runs an array kernel with one dim over lists of dense arrays, as if each list were joined into
 * one. */
GT_API gt_status gt_launch_lists(gt_kernel *kernel, const gt_list *lists, size_t count,
                                 const gt_launch_options *options);

GT_API size_t gt_workspace_bytes(const gt_kernel *kernel); /* 0 if it needs none */
/* What gt_launch would choose for aligned pointers. */
GT_API gt_status gt_kernel_query(const gt_kernel *kernel, const int64_t size[3], gt_answer *answer);
/* The same with a size and a `tuned_size` as for gt_query_nd. */
GT_API gt_status gt_kernel_query_nd(const gt_kernel *kernel, const int64_t *size, size_t rank,
                                    gt_answer *answer, int64_t tuned_size[GT_MAX_RANK]);
/* Copies host memory to a constant() of the script, and waits. Set each before the first launch. */
GT_API gt_status gt_set_constant(gt_kernel *kernel, const char *name, const void *data,
                                 size_t bytes);

/* One of the arguments of gt_launch, or a field of one that is a struct, for bindings that check
 * what they are given. */
typedef struct gt_argument {
    size_t struct_size;
    const char *name;
    const char *role; /* "input", "output", "inout" or "scalar" */
    const char *type; /* "f32", "u8" and so on */
    int64_t count;    /* values of that type at the size asked about, or -1 if unknown */
    int gives_size;   /* its length is the size, so a caller need not say that too */
} gt_argument;
#define GT_ARGUMENT_INIT GT_STRUCT_INIT(gt_argument)

/* Its template, such as "map", or "own" for a script that brought its kernel. */
GT_API const char *gt_kernel_kind(const gt_kernel *kernel);
/* The hash of its definition, and the one that all signatures of its script and options share. The
 * latter is empty for results in database format 1. */
GT_API const char *gt_kernel_definition(const gt_kernel *kernel);
GT_API const char *gt_kernel_lineage(const gt_kernel *kernel);
/* How many `dims` its script has; 0 if it names none. */
GT_API size_t gt_kernel_rank(const gt_kernel *kernel);
/* The index of the GPU that it is loaded on. */
GT_API int gt_kernel_device(const gt_kernel *kernel);
GT_API size_t gt_argument_count(const gt_kernel *kernel);
GT_API gt_status gt_argument_info(const gt_kernel *kernel, size_t position, const int64_t size[3],
                                  gt_argument *argument);

/* An element type. Its strings last as long as the library. */
typedef struct gt_type {
    size_t struct_size;
    const char *name;  /* as a gt_argument has it, such as "e4m3" */
    const char *dtype; /* as NumPy and PyTorch have it, such as "float8_e4m3fn" */
    const char *kind;  /* "signed", "unsigned", "bool", "float" or "complex" */
    size_t bytes;
} gt_type;
#define GT_TYPE_INIT GT_STRUCT_INIT(gt_type)

/* Both take any spelling of a type, and need no GPU. */
GT_API gt_status gt_type_info(const char *spelling, gt_type *type);
/* Writes one value, such as a scalar for a launch, rounded as a kernel would round it. It refuses
 * one that the type cannot hold. `imaginary` is 0 unless the type is complex. */
GT_API gt_status gt_type_encode(const char *spelling, double real, double imaginary, void *value);

/* How an argument's shape follows from the size, for bindings that allocate outputs. */
typedef struct gt_extents {
    size_t struct_size;
    int counted; /* its script gives only its length, which gt_argument_info tells */
    int lanes;   /* values in one element, as 4 for a float4 */
    size_t rank; /* 0 for one value, and if it is counted */
    /* For each of its dimensions, which of the size's it tells, or -1 if none, and its padding on
     * either side. It tells the one that it is, or of which it is the only part that is not fixed.
     */
    int64_t dims[GT_MAX_RANK], halo[GT_MAX_RANK];
    int folds; /* its first is a batch, in whose place it has the call's leading shape */
} gt_extents;
#define GT_EXTENTS_INIT GT_STRUCT_INIT(gt_extents)

GT_API gt_status gt_argument_extents(const gt_kernel *kernel, size_t position, gt_extents *extents);

/* The shape of an argument that is not counted, at a size of `size_rank` extents. It has as many
 * dimensions as gt_extents says, and the last of a packed type counts bytes. */
GT_API gt_status gt_argument_shape(const gt_kernel *kernel, size_t position, const int64_t *size,
                                   size_t size_rank, int64_t shape[GT_MAX_RANK]);

/* One item of a formula for an output's shape, in postfix order. It never grows. */
typedef struct gt_axis {
    /* 'a' pushes the extent of the axis `value` of `argument`, 's' the size's extent `value`, and
     * 'n' the number `value`. One of + - * / % < > replaces two with one; the last two keep the
     * smaller and the larger, and quotients are rounded down. */
    int operation;
    int argument;
    int64_t value;
} gt_axis;

/* The shape to allocate for the argument at `position`, from ranks alone, so that a binding's
 * extents may be symbols: it is what the items leave on the stack. `ranks` has each argument's, or
 * -1 if it is left out. `*length` goes in as the room in `items`, and comes out as their number. */
GT_API gt_status gt_output_axes(const gt_kernel *kernel, const int *ranks, size_t count,
                                size_t position, gt_axis *items, size_t *length);
/* The file that gt_open chose. It lasts as long as the handle. */
GT_API const char *gt_db_path(const gt_db *db);

#ifdef __cplusplus
}

template <typename T> inline T gt_initial() {
    T value = T();
    value.struct_size = sizeof(T);
    return value;
}
#endif

#endif
