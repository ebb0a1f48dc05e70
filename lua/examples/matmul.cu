// C = A B for square, row-major matrices whose side is a multiple of 128. A block of BX by BY
// threads makes a patch of C, and each thread TX by TY of its elements, from slices BK deep.
extern "C" __global__ void matmul(float *c, const float *a, const float *b, int n) {
    constexpr int COLUMNS = BX * TX, ROWS = BY * TY, THREADS = BX * BY;
    __shared__ __align__(16) float a_slice[BK][ROWS + PAD];
    __shared__ __align__(16) float b_slice[BK][COLUMNS];
    const int thread = threadIdx.y * BX + threadIdx.x;
    const int row0 = blockIdx.y * ROWS, column0 = blockIdx.x * COLUMNS;
    // A thread's columns are either next to each other, or interleaved with its neighbours'.
    const int first = INTERLEAVE ? threadIdx.x : threadIdx.x * TX, step = INTERLEAVE ? BX : 1;

    float sum[TY][TX] = {};
    for (int k0 = 0; k0 < n; k0 += BK) {
        for (int e = thread; e < ROWS * BK; e += THREADS)
            a_slice[e % BK][e / BK] = a[(size_t)(row0 + e / BK) * n + k0 + e % BK];
        for (int e = thread; e < COLUMNS * BK; e += THREADS)
            b_slice[e / COLUMNS][e % COLUMNS] =
                b[(size_t)(k0 + e / COLUMNS) * n + column0 + e % COLUMNS];
        __syncthreads();
        constexpr int unroll = UNROLL;
#pragma unroll unroll
        for (int k = 0; k < BK; k++)
#pragma unroll
            for (int t = 0; t < TX * TY; t++)
                sum[t / TX][t % TX] +=
                    a_slice[k][threadIdx.y * TY + t / TX] * b_slice[k][first + t % TX * step];
        __syncthreads();
    }
#pragma unroll
    for (int t = 0; t < TX * TY; t++)
        c[(size_t)(row0 + threadIdx.y * TY + t / TX) * n + column0 + first + t % TX * step] =
            sum[t / TX][t % TX];
}

extern "C" __global__ void matmul_naive(float *c, const float *a, const float *b, int n) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x,
              row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[(size_t)row * n + k] * b[(size_t)k * n + column];
    c[(size_t)row * n + column] = sum;
}
