// As much of the CUDA runtime as an exported header uses, over the stand-in driver and shim.h. A
// launch really runs, and is logged as that driver logs its own.
#pragma once

#include <cuda.h>
#include <stdarg.h>

enum cudaError_t { cudaSuccess, cudaErrorInvalidValue, cudaErrorNotSupported = 801 };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone };
enum {
    cudaDevAttrMemoryClockRate = CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
    cudaFuncAttributeMaxDynamicSharedMemorySize,
    cudaFuncAttributeNonPortableClusterSizeAllowed,
    cudaLaunchAttributeProgrammaticStreamSerialization,
    cudaLaunchAttributeClusterDimension,
    cudaLaunchAttributeCooperative,
};
typedef CUstream cudaStream_t;
#define cudaStreamLegacy CU_STREAM_LEGACY
#define cudaStreamPerThread CU_STREAM_PER_THREAD

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x, unsigned y, unsigned z) : x(x), y(y), z(z) {}
};
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlockOptin;
    int major, minor, multiProcessorCount, l2CacheSize, integrated, memoryBusWidth;
};
struct cudaFuncAttributes {
    int maxThreadsPerBlock = 1024, ptxVersion = 90, maxDynamicSharedSizeBytes = 48 << 10;
    size_t sharedSizeBytes = 0;
};
struct cudaLaunchAttribute {
    int id;
    union {
        int programmaticStreamSerializationAllowed, cooperative;
        uint3 clusterDim;
    } val;
};
struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
};

inline void note(const char *format, ...) {
    FILE *log = fopen(getenv("STANDIN_LOG"), "a");
    va_list args;
    va_start(args, format);
    vfprintf(log, format, args);
    va_end(args);
    fclose(log);
}

inline int attribute(int id) {
    int value = 0;
    cuDeviceGetAttribute(&value, (CUdevice_attribute)id, 0);
    return value;
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *card, int ordinal) {
    cuDeviceGetName(card->name, sizeof card->name, ordinal);
    card->sharedMemPerBlockOptin = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    card->major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    card->minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    card->multiProcessorCount = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    card->l2CacheSize = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    card->integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED);
    card->memoryBusWidth = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    return (cudaError_t)cuDeviceTotalMem(&card->totalGlobalMem, ordinal);
}

// clang-format off
inline cudaError_t cudaGetDevice(int *ordinal) { return (cudaError_t)cuCtxGetDevice(ordinal); }
inline cudaError_t cudaDeviceGetAttribute(int *value, int id, int) { *value = attribute(id); return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return (cudaError_t)cuCtxSynchronize(); }
inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, const void *) { return cudaSuccess; }
inline cudaError_t cudaFuncSetAttribute(const void *, int, int) { return cudaSuccess; }
inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int threads, size_t shared) { return (cudaError_t)cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, nullptr, threads, shared); }
inline cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) { return (cudaError_t)cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status); }
inline cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) { return (cudaError_t)cuStreamGetId(stream, id); }
template <typename T> cudaError_t cudaGetSymbolAddress(void **address, T &symbol) { *address = &symbol; return cudaSuccess; }
// clang-format on

// The runtime is handed a kernel without its type, so the program says that first.
static const void *next_kernel;
static void (*call_next_kernel)(void **);
template <typename... Parameters> void kernels_take() {
    call_next_kernel = [](void **values) {
        shim::call((void (*)(Parameters...))next_kernel, values);
    };
}

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                       void **values) {
    const unsigned *grid = &config->gridDim.x, *block = &config->blockDim.x;
    note("launch kernel grid %u %u %u block %u %u %u\n", grid[0], grid[1], grid[2], block[0],
         block[1], block[2]);
    if (getenv("STANDIN_SHOW"))
        note("parameter %p\n", *(void **)values[atoi(getenv("STANDIN_SHOW"))]);
    next_kernel = kernel;
    return (cudaError_t)(shim::launch(call_next_kernel, grid, block, values) < 0 ? 719 : 0);
}
