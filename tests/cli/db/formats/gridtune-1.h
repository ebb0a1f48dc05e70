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
     * has loaded the driver, and else the device that was tuned last. */
    const char *device;
    int warm;    /* the results of --l2 warm */
    int chained; /* the results of --chained, and launches that overlap the one before */
    /* With an arch, such as 89, `device` and these describe a GPU that need not be here or in the
     * database. It borrows from the most similar one. Zero means not known. */
    int arch, sm_count;
    int64_t memory_bytes, l2_bytes;
    double peak_gbps;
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
    double time_us;                     /* at a neighbouring tuned size */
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
/* One parameter of the answer's config, or `otherwise` if it has none of that name and kind. */
GT_API int64_t gt_config_int(const gt_answer *answer, const char *name, int64_t otherwise);
GT_API double gt_config_real(const gt_answer *answer, const char *name, double otherwise);
GT_API const char *gt_config_text(const gt_answer *answer, const char *name, const char *otherwise);
GT_API const char *gt_match_name(gt_match match);

typedef struct gt_kernel gt_kernel;

/* Loads a kernel's winners into the thread's current CUDA context. With none, or if the options
 * give another GPU's index, it takes that GPU's primary context, as the CUDA runtime does. Load
 * before capturing a graph. The kernel does not need `db` afterwards. */
GT_API gt_status gt_load(gt_db *db, const char *name, const gt_options *options,
                         gt_kernel **kernel);
/* Its launches must have ended, and no graph that holds one may be launched again. */
GT_API void gt_unload(gt_kernel *kernel);

/* `args` has the address of each of the script's arguments, in order, as for cuLaunchKernel: of a
 * device pointer, or of a scalar. `stream` is a cudaStream_t or a CUstream; NULL is the legacy
 * default stream. */
GT_API gt_status gt_launch(gt_kernel *kernel, int64_t n, void *const *args, void *stream);

typedef struct gt_launch_options {
    size_t struct_size;
    int64_t size[3]; /* set all three; an unused dimension is 1 */
    void *stream;
    /* For a reduction, gt_workspace_bytes of device memory that was zeroed once, and that no other
     * launch uses meanwhile. NULL takes the kernel's own for this stream, which is not enough for
     * graphs that were captured on one stream and run at the same time. */
    void *workspace;
    size_t workspace_bytes;
} gt_launch_options;
#define GT_LAUNCH_OPTIONS_INIT GT_STRUCT_INIT(gt_launch_options)

GT_API gt_status gt_launch_ex(gt_kernel *kernel, const gt_launch_options *options,
                              void *const *args);
GT_API size_t gt_workspace_bytes(const gt_kernel *kernel); /* 0 if it needs none */
/* What gt_launch would choose for aligned pointers. */
GT_API gt_status gt_kernel_query(const gt_kernel *kernel, const int64_t size[3], gt_answer *answer);
/* Copies host memory to a constant() of the script, and waits. Set each before the first launch. */
GT_API gt_status gt_set_constant(gt_kernel *kernel, const char *name, const void *data,
                                 size_t bytes);

/* One of the arguments of gt_launch, for bindings that check what they are given. */
typedef struct gt_argument {
    size_t struct_size;
    const char *name;
    const char *role; /* "input", "output", "inout" or "scalar" */
    const char *type; /* "f32", "u8" and so on */
    int64_t count;    /* values of that type at the size asked about, or -1 if unknown */
} gt_argument;
#define GT_ARGUMENT_INIT GT_STRUCT_INIT(gt_argument)

/* "map", "reduce", or "own" for a script that brought its kernel. */
GT_API const char *gt_kernel_kind(const gt_kernel *kernel);
/* The index of the GPU that it is loaded on. */
GT_API int gt_kernel_device(const gt_kernel *kernel);
GT_API size_t gt_argument_count(const gt_kernel *kernel);
GT_API gt_status gt_argument_info(const gt_kernel *kernel, size_t position, const int64_t size[3],
                                  gt_argument *argument);

#ifdef __cplusplus
}

template <typename T> inline T gt_initial() {
    T value = T();
    value.struct_size = sizeof(T);
    return value;
}
#endif

#endif
