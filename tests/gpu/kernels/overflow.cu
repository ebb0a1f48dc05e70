// Usage: overflow KERNEL...
// Each kernel adds 1 to bytes in place. Every byte must rise once, and none beyond the end.
#include "tuned.cuh"

static __device__ unsigned long long wrong;

static __global__ void count_wrong(const unsigned char *x, size_t n, size_t capacity) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < capacity;
         i += gridDim.x * blockDim.x)
        if (x[i] != (i < n ? 8 : 7))
            atomicAdd(&wrong, 1);
}

int main(int argc, char **argv) {
    const size_t capacity = (1ull << 32) + (1 << 20);
    unsigned char *x;
    OK(cudaMalloc(&x, capacity));
    for (int k = 1; k < argc; k++) {
        gt_kernel *kernel = load(argv[k]);
        for (long long n : {1200000000ll, (1ll << 31) + 5, (1ll << 32) + 5}) {
            void *args[] = {&x};
            unsigned long long count;
            OK(cudaMemset(x, 7, capacity));
            GT(gt_launch(kernel, n, args, nullptr));
            count_wrong<<<1024, 256>>>(x, n, capacity);
            OK(cudaMemcpyFromSymbol(&count, wrong, sizeof count));
            CHECK(count == 0);
        }
    }
}
