// "$title$", as tuned by gridtune. This header needs only the CUDA runtime:
//
//     cudaError_t status = gridtune::$name$::launch($argument_names$, stream);
//
// It picks the variant for the current GPU, or the most similar one here, and for the size.
//@each devices
// Tuned as $description$.
//@end
#pragma once

#include <cuda_runtime.h>
#include <math.h>
#include <string.h>
//@if f16
#include <cuda_fp16.h>
//@end
//@if bf16
#include <cuda_bf16.h>
//@end
#include <stdint.h>
//@each includes
#if __has_include($file$)
#include $file$
#endif
//@end

namespace gridtune {
namespace $name$ {
namespace { // each file that includes this gets its own copy

//@each variants
namespace variant$number$ {
$source$
} // namespace variant$number$

//@end
namespace detail {

struct Device {
    const char *name;
    int arch, sm_count;
    double l2_bytes, peak_gbps;
};

// A variant and its launch, for the sizes from `low` to `high`.
struct Choice {
    int device;
    long long low[3], high[3];
    const void *kernel;
    unsigned block[3];
    long long tile[3], grid[3], max_blocks, waves;
    unsigned shared;
};

// clang-format off
const Device devices[] = {
    //@each devices
    {$row$},
    //@end
};

const Choice choices[] = {
    //@each choices
    {$row$},
    //@end
};
// clang-format on

// What a thread knows of a GPU, and of the choice that it last launched there.
struct State {
    int ordinal = -1, device = 0, sm_count = 0, resident_blocks = 0;
    const Choice *choice = nullptr;
    bool chained = false;
};

inline double doublings(double a, double b) {
    return a > 0 && b > 0 ? fabs(log2(a / b)) : 1;
}

inline cudaError_t identify(int ordinal, State &state) {
    cudaDeviceProp gpu;
    int memory_khz = 0;
    cudaError_t status = cudaGetDeviceProperties(&gpu, ordinal);
    status = status ? status : cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, ordinal);
    if (status)
        return status;
    state = State();
    double least = 1e9;
    for (const Device &d : devices) {
        const double distance = 1.5 * abs(d.arch / 10 - gpu.major) +
                                0.5 * (d.arch != 10 * gpu.major + gpu.minor) +
                                doublings(d.sm_count, gpu.multiProcessorCount) +
                                doublings(d.peak_gbps, memory_khz / 4e6 * gpu.memoryBusWidth) +
                                0.5 * doublings(d.l2_bytes, gpu.l2CacheSize) +
                                0.01 * (strcmp(d.name, gpu.name) != 0);
        state.device = distance < least ? (int)(&d - devices) : state.device;
        least = fmin(least, distance);
    }
    state.ordinal = ordinal;
    state.sm_count = gpu.multiProcessorCount;
    return cudaSuccess;
}

// Null at a size where the kernel is not known to be right.
inline const Choice *choose(int device, const long long size[3]) {
    const long long multiple = $size_multiple$;
    const Choice *nearest = nullptr;
    double least = 1e9;
    for (const Choice &c : choices) {
        bool inside = c.device == device;
        for (int d = 0; d < 3; d++)
            inside = inside && c.low[d] <= size[d] && size[d] <= c.high[d];
        if (inside)
            return &c;
    }
    for (const Choice &c : choices) {
        bool fits = c.device == device && multiple > 0 && c.grid[0] == 0;
        double distance = 0;
        for (int d = 0, rank = c.low[2] > 1 ? 3 : c.low[1] > 1 ? 2 : 1; fits && d < 3; d++) {
            fits = d < rank ? size[d] % (multiple + !multiple) == 0 : size[d] == 1;
            distance += doublings((double)c.low[d], (double)size[d]);
        }
        nearest = fits && distance < least ? &c : nearest;
        least = nearest == &c ? distance : least;
    }
    return nearest;
}

inline cudaError_t prepare(const Choice &c, State &state) {
    cudaFuncAttributes attributes;
    int blocks_per_sm = 0;
    cudaError_t status = cudaFuncGetAttributes(&attributes, c.kernel);
    if (!status && (int)c.shared > attributes.maxDynamicSharedSizeBytes)
        status = cudaFuncSetAttribute(c.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, c.shared);
    if (!status && c.waves)
        status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, c.kernel, c.block[0], c.shared);
    state.choice = status ? nullptr : &c;
    state.resident_blocks = blocks_per_sm * state.sm_count;
    // Built for an older architecture, a kernel does not wait for the one before it.
    state.chained = $chained$ && !status && attributes.ptxVersion >= 90;
    return status;
}

inline cudaError_t dispatch(const long long size[3], void **args, cudaStream_t stream) {
    static thread_local State state;
    int ordinal = 0;
    cudaError_t status = cudaGetDevice(&ordinal);
    if (status || (state.ordinal != ordinal && (status = identify(ordinal, state))))
        return status;
    const Choice *c = choose(state.device, size);
    if (!c)
        return cudaErrorNotSupported;
    if (state.choice != c && (status = prepare(*c, state)))
        return status;
    long long grid[3], most = c->waves ? c->waves * state.resident_blocks : c->max_blocks;
    most = c->waves && most > $max_striding_blocks$ ? $max_striding_blocks$ : most;
    for (int d = 0; d < 3; d++)
        grid[d] = c->grid[0] ? c->grid[d] : size[d] ? (size[d] - 1) / c->tile[d] + 1 : 1;
    grid[0] = !c->grid[0] && most && grid[0] > most ? most : grid[0];
    if (grid[0] > 2147483647 || grid[1] > 65535 || grid[2] > 65535)
        return cudaErrorInvalidValue;
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {dim3(grid[0], grid[1], grid[2]),
                                       dim3(c->block[0], c->block[1], c->block[2]),
                                       c->shared, stream, &early, state.chained};
    return cudaLaunchKernelExC(&config, c->kernel, args);
}

struct Array {
    const void *data;
    long long bytes;
    unsigned align;
    bool written;
};

// Each array is there and aligned, and none that is written overlaps another, unless in place.
template <int COUNT> bool are_valid(const Array (&arrays)[COUNT]) {
    for (const Array &a : arrays) {
        const char *begin = (const char *)a.data;
        if ((!begin && a.bytes) || (uintptr_t)begin % a.align)
            return false;
        for (const Array *b = arrays; b != &a; b++) {
            const char *other = (const char *)b->data;
            const bool in_place = $is_map$ && begin == other && a.bytes == b->bytes && a.written != b->written;
            if ((a.written || b->written) && begin < other + b->bytes && other < begin + a.bytes && !in_place)
                return false;
        }
    }
    return true;
}
//@if reduce

__device__ __align__(256) char workspace[$workspace_bytes$];
//@end

} // namespace detail

//@each constants
// Copies the constant's values from host or device memory. Call it before the first launch.
inline cudaError_t set_$arg$(const $type$ *values, size_t count) {
    const size_t bytes = count * sizeof *values;
    cudaError_t status = cudaSuccess;
    //@each variants
    status = status ? status : cudaMemcpyToSymbol(variant$number$::$arg$, values, bytes, 0, cudaMemcpyDefault);
    //@end
    return status;
}

//@end
//@if reduce
// Launches that may run at the same time each need a workspace: this much device memory, zeroed
// once. Without one they all share the same.
constexpr size_t workspace_bytes = $workspace_bytes$;

//@end
// Returns cudaErrorInvalidValue for arrays that overlap in part or are not aligned, and
// cudaErrorNotSupported for a size at which the kernel was not verified.
inline cudaError_t launch($parameters$) {
    const long long gt_size[3] = {$size$}, gt_n = gt_size[0] * gt_size[1] * gt_size[2];
    if (gt_size[0] < 0 || gt_size[1] < 0 || gt_size[2] < 0)
        return cudaErrorInvalidValue;
    //@if !reduce
    if (gt_n == 0)
        return cudaSuccess;
    //@end
    const detail::Array gt_arrays[] = {$arrays$};
    if (!detail::are_valid(gt_arrays))
        return cudaErrorInvalidValue;
    //@if reduce
    if (const cudaError_t gt_status = gt_workspace ? cudaSuccess : cudaGetSymbolAddress(&gt_workspace, detail::workspace))
        return gt_status;
    //@end
    void *gt_args[] = {$addresses$};
    return detail::dispatch(gt_size, gt_args, gt_stream);
}

} // namespace
} // namespace $name$
} // namespace gridtune
