// The exported header of softmax.lua in f32, on dense rows and on slices.
#include <cmath>

#include "../apps/device.cuh"
#include "softmax.cuh"

static void try_rows(long long rows, long long cols, long long pitch, int offset) {
    std::vector<float> host(rows * pitch + offset), result(rows * cols);
    for (size_t i = 0; i < host.size(); i++)
        host[i] = (float)(i * 7919 % 101) / 16;
    float *x, *y;
    OK(cudaMalloc(&x, host.size() * 4));
    OK(cudaMalloc(&y, result.size() * 4));
    OK(cudaMemcpy(x, host.data(), host.size() * 4, cudaMemcpyDefault));
    const int64_t strides[] = {pitch, 1}, folded[] = {1, 1};
    OK(pitch == cols
           ? gridtune::softmax::launch(x + offset, y, rows, cols)
           : gridtune::softmax::launch_strided(x + offset, strides, y, nullptr, rows, cols));
    CHECK(gridtune::softmax::launch_strided(x, strides, y, folded, rows, cols) ==
          cudaErrorInvalidValue);
    OK(cudaMemcpy(result.data(), y, result.size() * 4, cudaMemcpyDefault));
    for (long long r = 0; r < rows; r++) {
        const float *row = &host[offset + r * pitch];
        double sum = 0;
        for (long long c = 0; c < cols; c++)
            sum += std::exp((double)row[c]);
        for (long long c = 0; c < cols; c++)
            CHECK(std::fabs(result[r * cols + c] * sum / std::exp((double)row[c]) - 1) < 1e-5);
    }
}

int main() {
    for (long long cols : {2, 37, 1024, 40000, 100003, 3000001}) {
        try_rows(3, cols, cols, 0);
        try_rows(2, cols, cols + 5, 1);
    }
    puts("right");
}
