// A transpose through dynamic shared memory, so that both the reads and the writes are coalesced.
// PAD moves each row to another bank.
template <int SIDE> __global__ void transpose(float *dst, const float *src, int width, int height) {
    extern __shared__ float square[];
    const int x0 = blockIdx.x * SIDE, y0 = blockIdx.y * SIDE, x = threadIdx.x;
#pragma unroll
    for (int row = 0; row < SIDE; row += ROWS) {
        const int y = row + threadIdx.y;
        if (x0 + x < width && y0 + y < height)
            square[y * (SIDE + PAD) + x] = src[(size_t)(y0 + y) * width + x0 + x];
    }
    __syncthreads();
#pragma unroll
    for (int row = 0; row < SIDE; row += ROWS) {
        const int y = row + threadIdx.y;
        if (y0 + x < height && x0 + y < width)
            dst[(size_t)(x0 + y) * height + y0 + x] = square[x * (SIDE + PAD) + y];
    }
}

__global__ void transpose_naive(float *dst, const float *src, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        dst[(size_t)x * height + y] = src[(size_t)y * width + x];
}
