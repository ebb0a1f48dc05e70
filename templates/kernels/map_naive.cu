// The reference and the baseline: one element per thread. It shares only the body with the variants.
extern "C" __global__ void $entry$($parameters$) {
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        //@include single.cu
    }
}
