//@note Expanded once with no $entry$, for what the kernels share, and then once for each of them.
//@if !entry
//@include prologue.cu
__device__ double gt_term($parameters$const long long i, const long long n) {
    //@each arguments
    //@if read
    [[maybe_unused]] const $type$ $arg$ = gt_$arg$$at$;
    //@end
    //@end
    return $term$;
}

__device__ void gt_element($parameters$const long long i, const long long n, const double total) {
    //@each arguments
    //@if read
    [[maybe_unused]] $type$ $arg$ = gt_$arg$$at$;
    //@else
    $type$ $arg$ = 0;
    //@end
    //@end
    [&] { $body$ }();
    //@each arguments
    //@if written
    gt_$arg$[i] = $arg$;
    //@end
    //@end
}

//@include epilogue.cu
//@else
extern "C" __global__ void $entry$($parameters$const long long n, double *parts) {
    double total = 0;
    //@if sum
    __shared__ double sums[$block_size$];
    for (long long i = blockIdx.x * $block_size$ + threadIdx.x; i < n; i += $parts$ * $block_size$)
        total += gt_term($names$i, n);
    sums[threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int t = 1; t < $block_size$; t++)
            total += sums[t];
        parts[blockIdx.x] = total;
    }
    //@end
    //@if apply
    for (int part = 0; part < $parts$; part++)
        total += parts[part];
    const long long i = blockIdx.x * (long long)$block_size$ + threadIdx.x;
    if (i < n)
        gt_element($names$i, n, total);
    //@end
    //@if naive
    for (long long i = 0; i < n; i++)
        total += gt_term($names$i, n);
    for (long long i = 0; i < n; i++)
        gt_element($names$i, n, total);
    //@end
}
//@end
