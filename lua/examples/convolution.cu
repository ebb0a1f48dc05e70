// A 2-D convolution. The input has a border, so it is FILTER - 1 wider and higher than the output.
#define FILTER 9

__constant__ float filter[FILTER * FILTER];

// A block stages its patch of the input in shared memory. Each thread then sums TX by TY outputs.
__global__ void convolve(float *dst, const float *src, int width, int height) {
    constexpr int PATCH_W = BX * TX + FILTER - 1, PATCH_H = BY * TY + FILTER - 1;
    __shared__ float patch[PATCH_H][PATCH_W + PAD];
    const int x0 = blockIdx.x * BX * TX, y0 = blockIdx.y * BY * TY, pitch = width + FILTER - 1;
    for (int y = threadIdx.y; y < PATCH_H; y += BY)
        for (int x = threadIdx.x; x < PATCH_W; x += BX) {
            const bool inside = x0 + x < pitch && y0 + y < height + FILTER - 1;
            patch[y][x] = inside ? src[(size_t)(y0 + y) * pitch + x0 + x] : 0;
        }
    __syncthreads();

    float sum[TY][TX] = {};
#pragma unroll
    for (int f = 0; f < FILTER * FILTER; f++)
#pragma unroll
        for (int t = 0; t < TX * TY; t++)
            sum[t / TX][t % TX] += filter[f] * patch[threadIdx.y * TY + t / TX + f / FILTER]
                                                    [threadIdx.x + t % TX * BX + f % FILTER];
#pragma unroll
    for (int t = 0; t < TX * TY; t++) {
        const int x = x0 + threadIdx.x + t % TX * BX, y = y0 + threadIdx.y * TY + t / TX;
        if (x < width && y < height)
            dst[(size_t)y * width + x] = sum[t / TX][t % TX];
    }
}

__global__ void convolve_naive(float *dst, const float *src, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int f = 0; f < FILTER * FILTER; f++)
        sum += filter[f] * src[(size_t)(y + f / FILTER) * (width + FILTER - 1) + x + f % FILTER];
    dst[(size_t)y * width + x] = sum;
}
