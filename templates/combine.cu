__device__ __forceinline__ gt_total_t gt_identity() {
    return $identity$;
}

__device__ __forceinline__ gt_total_t gt_combine(const gt_total_t lhs, const gt_total_t rhs) {
    return $combine$;
}

__device__ __forceinline__ gt_total_t gt_finish(const gt_total_t total, const long long n) {
    return $finish$;
}

// Scratch memory. It must be zero before the first launch; each launch leaves it ready for the next.
struct gt_workspace_t {
    unsigned finished_blocks;
    alignas(256) gt_total_t partial[$max_partials$];
};

//@if !naive
// Combines a block's totals in a fixed order. Thread 0 gets the result.
template <int BLOCK> __device__ gt_total_t gt_block_total(gt_total_t total) {
    constexpr int WARPS = BLOCK / 32;
    __shared__ gt_total_t warp_totals[32];
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        total = gt_combine(total, __shfl_down_sync(~0u, total, distance));
    if (WARPS == 1)
        return total;
    if (threadIdx.x % 32 == 0)
        warp_totals[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x < 32) {
        total = threadIdx.x < WARPS ? warp_totals[threadIdx.x] : gt_identity();
#pragma unroll
        for (int distance = 16; distance > 0; distance /= 2)
            if (distance < WARPS)
                total = gt_combine(total, __shfl_down_sync(~0u, total, distance));
    }
    return total;
}

// Publishes this block's total, and tells the last block that all are there. The count wraps to 0.
__device__ __forceinline__ bool gt_is_last_block(gt_workspace_t *workspace, gt_total_t total) {
    unsigned before = ~0u;
    if (threadIdx.x == 0) {
        workspace->partial[blockIdx.x] = total;
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(&workspace->finished_blocks), "r"(gridDim.x - 1)
                     : "memory");
    }
    return __syncthreads_or(before == gridDim.x - 1);
}

//@end
