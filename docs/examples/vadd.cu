// gridtune run vadd.lua && gridtune export vadd -o vadd.cuh && nvcc -I. vadd.cu
#include "vadd.cuh"

#include <cstdio>
#include <cstdlib>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

constexpr int N = 1000003;
static float x[N], y[N];

int main() {
    float *a, *b, *c;
    check(cudaMalloc(&a, sizeof x));
    check(cudaMalloc(&b, sizeof x));
    check(cudaMalloc(&c, sizeof x));
    for (int i = 0; i < N; i++)
        x[i] = i, y[i] = 2 * i;
    check(cudaMemcpy(a, x, sizeof x, cudaMemcpyHostToDevice));
    check(cudaMemcpy(b, y, sizeof y, cudaMemcpyHostToDevice));

    check(gridtune::vadd::launch(a, b, c, N)); // the best variant for this GPU and N

    int wrong = 0;
    check(cudaMemcpy(x, c, sizeof x, cudaMemcpyDeviceToHost));
    for (int i = 0; i < N; i++)
        wrong += x[i] != 3 * i;
    printf("%d of %d sums are wrong\n", wrong, N);
    return wrong != 0;
}
