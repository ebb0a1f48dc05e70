// The reference and the baseline: a textbook reduction by blocks of 256, in the widest type.
struct gt_workspace_t {
    unsigned finished_blocks;
    gt_total_t partial[$max_partials$];
};

static __device__ gt_total_t gt_tree(gt_total_t total) {
    __shared__ gt_total_t totals[256];
    totals[threadIdx.x] = total;
    for (unsigned half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            totals[threadIdx.x] = gt_combine(totals[threadIdx.x], totals[threadIdx.x + half]);
    }
    return threadIdx.x == 0 ? totals[0] : total;
}

extern "C" __global__ void $entry$($parameters$) {
    gt_workspace_t *const scratch = (gt_workspace_t *)workspace;
    gt_total_t total = gt_identity();
    //@if float_sum
    gt_total_t lost = 0; // what rounding drops from the sum, which makes it finer than a double
    //@end
    for (long long i = blockIdx.x * 256ll + threadIdx.x; i < n; i += gridDim.x * 256ll) {
        //@if float_sum
        const gt_total_t before = total;
        //@end
        //@include single.cu
        //@if float_sum
        const gt_total_t added = total - before;
        lost += (before - (total - added)) + (value - added);
        //@end
    }
    //@if float_sum
    total += lost == lost ? lost : 0;
    //@end
    total = gt_tree(total);

    bool last = false;
    if (threadIdx.x == 0) {
        scratch->partial[blockIdx.x] = total;
        __threadfence();
        last = atomicInc(&scratch->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    if (!__syncthreads_or(last))
        return;
    total = gt_identity();
    for (unsigned b = threadIdx.x; b < gridDim.x; b += 256) {
        //@if complex_total
        const volatile gt_total_t &partial = scratch->partial[b];
        total = gt_combine(total, gt_total_t(partial.re, partial.im));
        //@else
        total = gt_combine(total, ((volatile gt_total_t *)scratch->partial)[b]);
        //@end
        scratch->partial[b] = 0; // the variants need the workspace all zeros
    }
    total = gt_tree(total);
    if (threadIdx.x == 0)
        *$result$_ptr = ($result_type$)gt_finish(total, n);
}
