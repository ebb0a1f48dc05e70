/* The CUDA driver, opened at run time, so that gridtune builds and answers queries without one.
 * The few types and numbers it needs are declared here; tests/support checks them against cuda.h.
 */
#ifndef CUDA_DRIVER_H
#define CUDA_DRIVER_H

#include "cuda/symbols.h"
#include "model/device.h"

typedef unsigned long long gpu_address;

enum {
    DRIVER_INVALID_VALUE = 1,
    DRIVER_OUT_OF_MEMORY = 2,
    DRIVER_STUB_LIBRARY = 34,
    DRIVER_NO_DEVICE = 100,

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
    CAPTURE_THREAD_LOCAL = 1,
    LAUNCH_COOPERATIVE = 2,
    LAUNCH_CLUSTER = 4,
    LAUNCH_PROGRAMMATIC = 6,
};

struct launch_attribute {
    int id;
    _Alignas(8) union {
        int numbers[3];
        char pad[64];
    } value;
};

struct launch_config {
    unsigned grid[3], block[3], shared;
    void *stream;
    struct launch_attribute *attributes;
    unsigned attribute_count;
};

/* Each symbol names its version: the plain ones of the _v2 calls are the 32-bit interface. */
// clang-format off
#define DRIVER_CALLS(X)                                                                            \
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
    X(cuCtxSynchronize, "", (void))                                                                \
    X(cuMemGetInfo, "_v2", (size_t *, size_t *))                                                   \
    X(cuMemAlloc, "_v2", (gpu_address *, size_t))                                                  \
    X(cuMemFree, "_v2", (gpu_address))                                                             \
    X(cuMemcpyHtoDAsync, "_v2", (gpu_address, const void *, size_t, void *))                       \
    X(cuMemcpyDtoHAsync, "_v2", (void *, gpu_address, size_t, void *))                             \
    X(cuMemcpyDtoDAsync, "_v2", (gpu_address, gpu_address, size_t, void *))                        \
    X(cuMemsetD8Async, "", (gpu_address, unsigned char, size_t, void *))                           \
    X(cuModuleLoadData, "", (void **, const void *))                                               \
    X(cuModuleUnload, "", (void *))                                                                \
    X(cuModuleGetFunction, "", (void **, void *, const char *))                                    \
    X(cuModuleGetGlobal, "_v2", (gpu_address *, size_t *, void *, const char *))                   \
    X(cuFuncGetAttribute, "", (int *, int, void *))                                                \
    X(cuFuncSetAttribute, "", (void *, int, int))                                                  \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, "", (int *, void *, int, size_t))               \
    X(cuLaunchKernel, "", (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,     \
                           unsigned, void *, void **, void **))                                    \
    X(cuLaunchKernelEx, "", (const struct launch_config *, void *, void **, void **))              \
    X(cuTensorMapEncodeTiled, "", (void *, int, unsigned, uint64_t, const uint64_t *,              \
                                   const uint64_t *, const unsigned *, const unsigned *, int, int, \
                                   int, int))                                                      \
    X(cuStreamCreate, "", (void **, unsigned))                                                     \
    X(cuStreamDestroy, "_v2", (void *))                                                            \
    X(cuStreamSynchronize, "", (void *))                                                           \
    X(cuStreamGetId, "", (void *, unsigned long long *))                                           \
    X(cuStreamIsCapturing, "", (void *, int *))                                                    \
    X(cuStreamBeginCapture, "_v2", (void *, int))                                                  \
    X(cuStreamEndCapture, "", (void *, void **))                                                   \
    X(cuGraphInstantiate, "WithFlags", (void **, void *, unsigned long long))                      \
    X(cuGraphUpload, "", (void *, void *))                                                         \
    X(cuGraphLaunch, "", (void *, void *))                                                         \
    X(cuGraphDestroy, "", (void *))                                                                \
    X(cuGraphExecDestroy, "", (void *))                                                            \
    X(cuEventCreate, "", (void **, unsigned))                                                      \
    X(cuEventRecord, "", (void *, void *))                                                         \
    X(cuEventElapsedTime, "", (float *, void *, void *))
// clang-format on

struct driver {
    DRIVER_CALLS(SYMBOL_FIELD)
    int version; /* 13000 for CUDA 13.0 */
};

/* Loads and initialises it. A process that has done so cannot fork children that use CUDA. */
bool driver_open(struct driver *driver, gt_error *err);
bool driver_is_started(void);
/* True once, if it was driver_open that started the driver and not the program around it. */
bool driver_take_start(void); /* by anyone in this process; asking does not start it */
bool driver_fail(const struct driver *driver, int code, const char *call, gt_error *err);

static inline bool driver_check(const struct driver *driver, int code, const char *call,
                                gt_error *err) {
    return code == 0 || driver_fail(driver, code, call, err);
}

#define DRIVER(driver, err, call, ...)                                                             \
    driver_check((driver), (driver)->call(__VA_ARGS__), #call, (err))

int driver_launch(const struct driver *driver, void *function, const struct launch_config *config,
                  void **parameters);

#endif
