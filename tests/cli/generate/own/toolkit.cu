// Standard and toolkit headers together, after a default for a parameter whose name CUB uses too.
#ifndef BLOCK_THREADS
#define BLOCK_THREADS 32
#endif
#include <cmath>
#include <cstdint>
#include <limits>
#include <math.h>
#include <stdint.h>
#include <type_traits>

#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void k(__half *y, const __nv_bfloat16 *x) {
    using Reduce = cub::BlockReduce<float, BLOCK_THREADS>;
    static_assert(std::is_same<std::uint8_t, uint8_t>::value && UINT64_C(1) << 40 > SHRT_MAX, "");
    static_assert(std::numeric_limits<int32_t>::max() == INT32_MAX, "");
    __shared__ Reduce::TempStorage storage;
    const unsigned thread = cooperative_groups::this_thread_block().thread_rank();
    const float total = Reduce(storage).Sum(std::fabs(__bfloat162float(x[thread])));
    if (thread == 0)
        *y = __float2half(total);
}
