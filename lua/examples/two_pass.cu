// A sum in two launches: each block adds up its share, and one block adds up those partial sums.
__device__ float block_sum(float sum) {
    __shared__ float sums[BLOCK];
    sums[threadIdx.x] = sum;
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    return sums[threadIdx.x]; // the whole block's in thread 0
}

__global__ void partial_sums(const float *x, long long n, float *partials) {
    float sum = 0;
    const long long tile = BLOCK * ITEMS;
    for (long long i = blockIdx.x * tile + threadIdx.x; i < n; i += gridDim.x * tile)
#pragma unroll
        for (int item = 0; item < ITEMS; item++)
            sum += i + item * BLOCK < n ? x[i + item * BLOCK] : 0;
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        partials[blockIdx.x] = sum;
}

__global__ void final_sum(const float *partials, int count, float *total) {
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += BLOCK)
        sum += partials[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        *total = sum;
}
