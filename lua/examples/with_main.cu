// Evaluates a polynomial at many points. This is a whole program, which gridtune takes as it
// stands:
//     nvcc with_main.cu -o with_main && ./with_main
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

#include <cuda_runtime.h>

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ITEMS
#define ITEMS 1
#endif

constexpr int TERMS = 16;
__constant__ float coefficients[TERMS]; // of the highest power first

namespace polynomial {

// Each thread has several points under way, so that one's multiplications hide another's latency.
template <int POINTS>
__global__ void __launch_bounds__(THREADS) horner(float *y, const float *x, int n) {
    const int first = blockIdx.x * THREADS * POINTS + threadIdx.x;
    float at[POINTS], sum[POINTS] = {};
    for (int p = 0; p < POINTS; p++)
        at[p] = first + p * THREADS < n ? x[first + p * THREADS] : 0;
    for (int term = 0; term < TERMS; term++)
        for (int p = 0; p < POINTS; p++)
            sum[p] = sum[p] * at[p] + coefficients[term];
    for (int p = 0; p < POINTS; p++)
        if (first + p * THREADS < n)
            y[first + p * THREADS] = sum[p];
}

} // namespace polynomial

static __global__ void by_powers(float *y, const float *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double sum = 0, power = 1;
    for (int term = TERMS - 1; term >= 0; term--, power *= x[i])
        sum += coefficients[term] * power;
    y[i] = (float)sum;
}

#define CHECK(call)                                                                                \
    if (const cudaError_t status = (call)) {                                                       \
        std::cerr << #call << ": " << cudaGetErrorString(status) << '\n';                          \
        std::exit(1);                                                                              \
    }

int main() {
    const int n = 1 << 20;
    const size_t bytes = n * sizeof(float);
    std::vector<float> x(n), fast(n), plain(n), ones(TERMS, 1);
    for (int i = 0; i < n; i++)
        x[i] = (float)i / n;

    float *points, *values;
    CHECK(cudaMalloc(&points, bytes));
    CHECK(cudaMalloc(&values, bytes));
    CHECK(cudaMemcpy(points, x.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(coefficients, ones.data(), sizeof coefficients));
    polynomial::horner<ITEMS><<<(n - 1) / (THREADS * ITEMS) + 1, THREADS>>>(values, points, n);
    CHECK(cudaMemcpy(fast.data(), values, bytes, cudaMemcpyDeviceToHost));
    by_powers<<<(n - 1) / 256 + 1, 256>>>(values, points, n);
    CHECK(cudaMemcpy(plain.data(), values, bytes, cudaMemcpyDeviceToHost));

    float worst = 0;
    for (int i = 0; i < n; i++)
        worst = std::max(worst, std::abs(fast[i] - plain[i]));
    std::cout << "the largest difference is " << worst << '\n';
    return worst > 1e-4f;
}
