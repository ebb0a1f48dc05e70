// The kernels that the script of docs/own-kernels.md names: a mean of three along each row.
__device__ void blur_at(float *dst, const float *src, int width, int height, int x, int y) {
    const size_t i = (size_t)y * width + x;
    if (x < width && y < height)
        dst[i] = (src[i - (x > 0)] + src[i] + src[i + (x + 1 < width)]) / 3;
}

__global__ void blur(float *dst, const float *src, int width, int height) {
    for (int row = 0; row < ROWS; row++)
        blur_at(dst, src, width, height, blockIdx.x * BX + threadIdx.x,
                (blockIdx.y * BY + threadIdx.y) * ROWS + row);
}

__global__ void blur_naive(float *dst, const float *src, int width, int height) {
    blur_at(dst, src, width, height, blockIdx.x * 16 + threadIdx.x, blockIdx.y * 16 + threadIdx.y);
}
