// The variants of vadd144.lua as one would write them for Kernel Tuner.
struct alignas(4 * WIDTH) Vec {
    float lane[WIDTH];
};

extern "C" __global__ void __launch_bounds__(block_size_x)
    vadd(const Vec *a, const Vec *b, Vec *c, long long n) {
    const long long count = n / WIDTH, step = (long long)gridDim.x * block_size_x * VECTORS;
    for (long long first = (long long)blockIdx.x * block_size_x * VECTORS + threadIdx.x;
         first < count; first += step) {
        Vec x[VECTORS], y[VECTORS];
#pragma unroll
        for (int k = 0; k < VECTORS; k++)
            if (first + k * block_size_x < count) {
                x[k] = a[first + k * block_size_x];
                y[k] = b[first + k * block_size_x];
            }
#pragma unroll
        for (int k = 0; k < VECTORS; k++)
            if (first + k * block_size_x < count) {
                for (int lane = 0; lane < WIDTH; lane++)
                    x[k].lane[lane] += y[k].lane[lane];
                c[first + k * block_size_x] = x[k];
            }
        if (!STRIDE)
            break;
    }
}
