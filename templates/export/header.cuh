// "$title$", as tuned by gridtune. This header needs only the CUDA runtime:
//
//     cudaError_t status = gridtune::$name$::launch($argument_names$, stream);
//
// It picks the variant for the current GPU, or the most similar one here, and for the size.
//@each devices
// Tuned as $description$.
//@end
#pragma once

#include <atomic>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
//@if f16
#include <cuda_fp16.h>
//@end
//@if bf16
#include <cuda_bf16.h>
//@end
$includes$
// A program need not use all that is here, and its names may be the same.
#pragma nv_diagnostic push
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"

//@note Not inside gridtune::, where a kernel named tanh would hide that function from every other.
namespace gridtune_$identifier$ {
namespace { // each file that includes this gets its own copy

//@each variants
namespace variant$number$ {
$source$
} // namespace variant$number$

//@end
struct Device {
    const char *name;
    int arch, sm_count;
    double l2_bytes, peak_gbps;
};

const Device devices[] = {
    //@each devices
    {$row$},
    //@end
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

const Choice choices[] = {
    //@each choices
    {$row$},
    //@end
};

inline double doublings(double a, double b) {
    return a > 0 && b > 0 ? fabs(log2(a / b)) : 1;
}

inline int most_similar(const Device &gpu) {
    const auto distance = [&](const Device &d) {
        return 1.5 * abs(d.arch / 10 - gpu.arch / 10) + 0.5 * (d.arch != gpu.arch) +
               doublings(d.sm_count, gpu.sm_count) + doublings(d.peak_gbps, gpu.peak_gbps) +
               0.5 * doublings(d.l2_bytes, gpu.l2_bytes) + 0.01 * (strcmp(d.name, gpu.name) != 0);
    };
    const Device *best = devices;
    for (const Device &d : devices)
        best = distance(d) < distance(*best) ? &d : best;
    return (int)(best - devices);
}

// Null at a size where the kernel is not known to be right.
inline const Choice *choose(int device, const long long size[3]) {
    for (const Choice &c : choices) {
        bool inside = c.device == device;
        for (int d = 0; d < 3; d++)
            inside = inside && c.low[d] <= size[d] && size[d] <= c.high[d];
        if (inside)
            return &c;
    }
    const Choice *nearest = nullptr;
    //@if size_multiple
    double least = INFINITY;
    for (const Choice &c : choices) {
        const int rank = c.low[2] > 1 ? 3 : c.low[1] > 1 ? 2 : 1;
        bool fits = c.device == device && c.grid[0] == 0;
        double distance = 0;
        for (int d = 0; d < 3; d++) {
            fits = fits && (d < rank ? size[d] % $size_multiple$ == 0 : size[d] == 1);
            distance += doublings((double)c.low[d], (double)size[d]);
        }
        if (fits && distance < least)
            nearest = &c, least = distance;
    }
    //@end
    return nearest;
}

// What a thread has found out about a GPU, and about each choice on it.
struct Gpu {
    bool known;
    int ordinal, device, sm_count;
    struct Fit {
        bool known, chained;
        long long max_blocks;
    } fits[sizeof choices / sizeof *choices];
};

inline cudaError_t identify(int ordinal, Gpu &gpu) {
    cudaDeviceProp card;
    int memory_khz = 0;
    cudaError_t status = cudaGetDeviceProperties(&card, ordinal);
    if (status || (status = cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, ordinal)))
        return status;
    const Device model = {card.name, 10 * card.major + card.minor, card.multiProcessorCount,
                          (double)card.l2CacheSize, memory_khz / 4e6 * card.memoryBusWidth};
    gpu = {true, ordinal, most_similar(model), model.sm_count, {}};
    return cudaSuccess;
}

inline cudaError_t prepare(const Choice &c, int sm_count, Gpu::Fit &fit) {
    cudaFuncAttributes kernel;
    int blocks_per_sm = 0;
    cudaError_t status = cudaFuncGetAttributes(&kernel, c.kernel);
    if (!status && (int)c.shared > kernel.maxDynamicSharedSizeBytes)
        status = cudaFuncSetAttribute(c.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)c.shared);
    if (!status && c.waves)
        status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, c.kernel, (int)c.block[0], c.shared);
    if (status)
        return status;
    const long long filling = c.waves * blocks_per_sm * sm_count, most = $max_striding_blocks$;
    // Built for an older architecture, a kernel does not wait for the one before it.
    fit = {true, $chained$ && kernel.ptxVersion >= 90, !filling ? c.max_blocks : filling < most ? filling : most};
    return cudaSuccess;
}

inline cudaError_t submit(const Choice &c, const Gpu::Fit &fit, const long long size[3], void **args,
                          cudaStream_t stream) {
    long long grid[3];
    for (int d = 0; d < 3; d++)
        grid[d] = c.grid[0] ? c.grid[d] : size[d] ? (size[d] - 1) / c.tile[d] + 1 : 1;
    if (!c.grid[0] && fit.max_blocks && grid[0] > fit.max_blocks)
        grid[0] = fit.max_blocks;
    if (grid[0] > 2147483647 || grid[1] > 65535 || grid[2] > 65535)
        return cudaErrorInvalidValue;
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {dim3((unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2]),
                                       dim3(c.block[0], c.block[1], c.block[2]),
                                       c.shared, stream, &early, fit.chained};
    return cudaLaunchKernelExC(&config, c.kernel, args);
}

inline cudaError_t dispatch(const long long size[3], void **args, cudaStream_t stream) {
    static thread_local Gpu gpus[8];
    int ordinal = 0;
    cudaError_t status = cudaGetDevice(&ordinal);
    Gpu &gpu = gpus[ordinal % 8];
    if (status || ((!gpu.known || gpu.ordinal != ordinal) && (status = identify(ordinal, gpu))))
        return status;
    const Choice *choice = choose(gpu.device, size);
    if (!choice)
        return cudaErrorNotSupported;
    Gpu::Fit &fit = gpu.fits[choice - choices];
    if (!fit.known && (status = prepare(*choice, gpu.sm_count, fit)))
        return status;
    return submit(*choice, fit, size, args, stream);
}

// -1 for a size that is negative or too large.
inline long long elements(const long long size[3]) {
    const bool valid = size[0] >= 0 && size[1] >= 0 && size[2] >= 0 &&
                       (double)size[0] * (double)size[1] * (double)size[2] <= $max_elements$.0;
    return valid ? size[0] * (size[1] * size[2]) : -1;
}

struct Array {
    const void *data;
    long long bytes;
    unsigned align;
    bool written;
};

// Each array is there and aligned, and none that is written overlaps another, unless in place.
template <size_t count> bool are_valid(const Array (&arrays)[count]) {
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

// A stream runs its launches in order, so one workspace serves them all.
__device__ __align__(256) char workspaces[16][$workspace_bytes$];
std::atomic<const void *> workspace_owners[16];

inline cudaError_t find_workspace(cudaStream_t stream, void **workspace) {
    static thread_local char this_thread;
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    stream = stream ? stream : cudaStreamPerThread;
#endif
    const void *owner = stream == cudaStreamPerThread ? (void *)&this_thread : stream ? stream : cudaStreamLegacy;
    for (size_t i = 0; i < 16; i++) {
        const void *held = nullptr;
        if (workspace_owners[i].compare_exchange_strong(held, owner) || held == owner) {
            const cudaError_t status = cudaGetSymbolAddress(workspace, workspaces);
            *workspace = (char *)*workspace + i * sizeof *workspaces;
            return status;
        }
    }
    return cudaErrorInvalidValue;
}
//@end
//@each constants

bool has_$arg$;
//@end

} // namespace
} // namespace gridtune_$identifier$

namespace gridtune {
namespace $name$ {

//@each constants
// Copies the constant from host or device memory. Call it for each GPU, in the file that launches.
static inline cudaError_t set_$arg$(const $type$ *values, size_t count) {
    cudaError_t status = count < $count$ ? cudaErrorInvalidValue : cudaSuccess;
    //@each variants
    if (!status)
        status = cudaMemcpyToSymbol(::gridtune_$identifier$::variant$number$::$arg$, values, count * sizeof *values, 0, cudaMemcpyDefault);
    //@end
    if (!status) // the copy may still be under way, and other streams would not wait for it
        status = cudaStreamSynchronize(0);
    ::gridtune_$identifier$::has_$arg$ |= !status;
    return status;
}

//@end
//@if reduce
// The first 16 streams get a workspace each. For more, and for graphs that were captured on one
// stream and run at the same time, pass this much device memory, zeroed once.
constexpr size_t workspace_bytes = $workspace_bytes$;

//@end
// Returns cudaErrorInvalidValue for arrays that overlap in part or are not aligned, and
// cudaErrorNotSupported for a size at which the kernel was not verified.
static inline cudaError_t launch($parameters$) {
    namespace gt_own = ::gridtune_$identifier$;
    const long long gt_size[3] = {$size$}, gt_n = gt_own::elements(gt_size);
    //@if !reduce
    if (gt_n == 0)
        return cudaSuccess;
    //@end
    const gt_own::Array gt_arrays[] = {$arrays$};
    if (gt_n < 0 || !gt_own::are_valid(gt_arrays))
        return cudaErrorInvalidValue;
    //@each constants
    if (!gt_own::has_$arg$)
        return cudaErrorInvalidValue;
    //@end
    //@if reduce
    if (const cudaError_t gt_status = gt_workspace ? cudaSuccess : gt_own::find_workspace(gt_stream, &gt_workspace))
        return gt_status;
    //@end
    void *gt_args[] = {$addresses$};
    return gt_own::dispatch(gt_size, gt_args, gt_stream);
}

} // namespace $name$
} // namespace gridtune

#pragma GCC diagnostic pop
#pragma nv_diagnostic pop
