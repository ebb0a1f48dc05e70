// As much of the CUDA runtime as an exported header uses, over the stand-in driver.
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <string.h>

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoKernelImageForDevice = 209,
    cudaErrorNotSupported = 801,
    cudaErrorUnknown = 999,
};
enum {
    cudaDevAttrMemoryClockRate = CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
    cudaEnableDefault,
    cudaMemcpyDefault,
};
typedef CUstream cudaStream_t;

struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlockOptin;
    int major, minor, multiProcessorCount, l2CacheSize, integrated, memoryBusWidth;
};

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
inline cudaError_t cudaGetDevice(int *ordinal) { *ordinal = 0; cuCtxGetDevice(ordinal); return cudaSuccess; }
inline cudaError_t cudaSetDevice(int ordinal) { CUcontext context; cuDevicePrimaryCtxRetain(&context, ordinal); return (cudaError_t)cuCtxSetCurrent(context); }
inline cudaError_t cudaDeviceGetAttribute(int *value, int id, int) { *value = attribute(id); return cudaSuccess; }
inline cudaError_t cudaGetDriverEntryPoint(const char *name, void **address, int, void *) { *address = dlsym(RTLD_DEFAULT, name); return cudaSuccess; }
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, int) { memcpy(to, from, bytes); return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return (cudaError_t)cuStreamSynchronize(stream); }
// clang-format on
