/* The calls of the CUDA driver, with the few types and numbers that they need; tests/support checks
 * them against cuda.h. Exported headers hold this file, so it is C and C++ alike. */
#ifndef CUDA_CALLS_H
#define CUDA_CALLS_H

#include <stddef.h>
#include <stdint.h>

typedef unsigned long long gpu_address;

enum {
    DRIVER_INVALID_VALUE = 1,
    DRIVER_OUT_OF_MEMORY = 2,
    DRIVER_STUB_LIBRARY = 34,
    DRIVER_NO_DEVICE = 100,
    DRIVER_CAPTURE_INVALIDATED = 901,
    DRIVER_INVALID_CLUSTER = 912,

    FUNCTION_MAX_THREADS = 0,
    FUNCTION_STATIC_SHARED = 1,
    FUNCTION_REGISTERS = 4,
    FUNCTION_MAX_DYNAMIC_SHARED = 8,
    FUNCTION_LARGE_CLUSTERS = 14,

    DEVICE_SM_COUNT = 16,
    DEVICE_INTEGRATED = 18,
    DEVICE_MEMORY_KHZ = 36,
    DEVICE_BUS_BITS = 37,
    DEVICE_L2_BYTES = 38,
    DEVICE_THREADS_PER_SM = 39,
    DEVICE_MAJOR = 75,
    DEVICE_MINOR = 76,
    DEVICE_SHARED_PER_BLOCK = 97,

    STREAM_NON_BLOCKING = 1,
    STREAM_LEGACY = 1,
    EVENT_UNTIMED = 2,
    CAPTURE_ACTIVE = 1,
    CAPTURE_THREAD_LOCAL = 1,
    CAPTURE_RELAXED = 2,
    OBJECT_ENDS_UNAWAITED = 1,
    LAUNCH_COOPERATIVE = 2,
    LAUNCH_CLUSTER = 4,
    LAUNCH_PROGRAMMATIC = 6,
};

struct launch_attribute {
    int id;
    int numbers[16] __attribute__((aligned(8)));
};

struct launch_config {
    unsigned grid[3], block[3], shared;
    void *stream;
    struct launch_attribute *attributes;
    unsigned attribute_count;
};

/* Each symbol names its version: the plain ones of the _v2 calls are the 32-bit interface. An
 * exported header looks up only the first list, whose versions are those of CUDA 12.0. */
// clang-format off
#define LAUNCH_CALLS(X)                                                                            \
    X(cuCtxGetId, "", (void *, unsigned long long *))                                              \
    X(cuMemAlloc, "_v2", (gpu_address *, size_t))                                                  \
    X(cuMemFree, "_v2", (gpu_address))                                                             \
    X(cuMemsetD8Async, "", (gpu_address, unsigned char, size_t, void *))                           \
    X(cuModuleLoadData, "", (void **, const void *))                                               \
    X(cuModuleUnload, "", (void *))                                                                \
    X(cuModuleGetFunction, "", (void **, void *, const char *))                                    \
    X(cuModuleGetGlobal, "_v2", (gpu_address *, size_t *, void *, const char *))                   \
    X(cuFuncGetAttribute, "", (int *, int, void *))                                                \
    X(cuFuncSetAttribute, "", (void *, int, int))                                                  \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", (int *, void *, int, size_t))               \
    X(cuOccupancyMaxActiveClusters, "", (int *, void *, const struct launch_config *))             \
    X(cuLaunchKernel, "", (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
                           unsigned, void *, void **, void **))                                    \
    X(cuLaunchKernelEx, "", (const struct launch_config *, void *, void **, void **))              \
    X(cuTensorMapEncodeTiled, "", (void *, int, unsigned, uint64_t, const uint64_t *,              \
                                   const uint64_t *, const unsigned *, const unsigned *, int, int, \
                                   int, int))                                                      \
    X(cuStreamCreate, "", (void **, unsigned))                                                     \
    X(cuStreamDestroy, "_v2", (void *))                                                            \
    X(cuStreamSynchronize, "", (void *))                                                           \
    X(cuStreamWaitEvent, "", (void *, void *, unsigned))                                           \
    X(cuStreamGetId, "", (void *, unsigned long long *))                                           \
    X(cuStreamGetCaptureInfo, "_v2", (void *, int *, uint64_t *, void **, void ***, size_t *))     \
    X(cuThreadExchangeStreamCaptureMode, "", (int *))                                              \
    X(cuUserObjectCreate, "", (void **, void *, void (*)(void *), unsigned, unsigned))             \
    X(cuUserObjectRelease, "", (void *, unsigned))                                                 \
    X(cuGraphRetainUserObject, "", (void *, void *, unsigned, unsigned))                           \
    X(cuGraphNodeGetDependencies, "", (void *, void **, size_t *))                                 \
    X(cuEventCreate, "", (void **, unsigned))                                                      \
    X(cuEventRecord, "", (void *, void *))                                                         \
    X(cuEventQuery, "", (void *))                                                                  \
    X(cuEventDestroy, "_v2", (void *))

#define DRIVER_CALLS(X)                                                                            \
    LAUNCH_CALLS(X)                                                                                \
    X(cuInit, "", (unsigned))                                                                      \
    X(cuDriverGetVersion, "", (int *))                                                             \
    X(cuGetErrorName, "", (int, const char **))                                                    \
    X(cuGetErrorString, "", (int, const char **))                                                  \
    X(cuDeviceGetCount, "", (int *))                                                               \
    X(cuDeviceGet, "", (int *, int))                                                               \
    X(cuDeviceGetName, "", (char *, int, int))                                                     \
    X(cuDeviceGetUuid, "_v2", (void *, int))                                                       \
    X(cuDeviceTotalMem, "_v2", (size_t *, int))                                                    \
    X(cuDeviceGetAttribute, "", (int *, int, int))                                                 \
    X(cuDevicePrimaryCtxRetain, "", (void **, int))                                                \
    X(cuCtxGetCurrent, "", (void **))                                                              \
    X(cuCtxSetCurrent, "", (void *))                                                               \
    X(cuCtxGetDevice, "", (int *))                                                                 \
    X(cuMemGetInfo, "_v2", (size_t *, size_t *))                                                   \
    X(cuMemcpyHtoDAsync, "_v2", (gpu_address, const void *, size_t, void *))                       \
    X(cuMemcpyDtoHAsync, "_v2", (void *, gpu_address, size_t, void *))                             \
    X(cuMemcpyDtoDAsync, "_v2", (gpu_address, gpu_address, size_t, void *))                        \
    X(cuStreamBeginCapture, "_v2", (void *, int))                                                  \
    X(cuStreamEndCapture, "", (void *, void **))                                                   \
    X(cuGraphInstantiate, "WithFlags", (void **, void *, unsigned long long))                      \
    X(cuGraphUpload, "", (void *, void *))                                                         \
    X(cuGraphLaunch, "", (void *, void *))                                                         \
    X(cuGraphDestroy, "", (void *))                                                                \
    X(cuGraphExecDestroy, "", (void *))                                                            \
    X(cuEventElapsedTime, "", (float *, void *, void *))
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator
#define DRIVER_FIELD(name, suffix, parameters) int(*name) parameters;

struct driver {
    DRIVER_CALLS(DRIVER_FIELD)
    int version; /* 13000 for CUDA 13.0 */
};

static inline int driver_launch(const struct driver *driver, void *function,
                                const struct launch_config *config, void **parameters) {
    if (!config->attribute_count)
        return driver->cuLaunchKernel(function, config->grid[0], config->grid[1], config->grid[2],
                                      config->block[0], config->block[1], config->block[2],
                                      config->shared, config->stream, parameters, NULL);
    return driver->cuLaunchKernelEx(config, function, parameters, NULL);
}

/* Sets which calls this thread may make while it, or another, captures a graph, and returns the
 * mode that it had. Allocating or waiting spoils a capture unless the mode is the relaxed one. */
static inline int driver_swap_capture_mode(const struct driver *driver, int mode) {
    driver->cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

#endif
