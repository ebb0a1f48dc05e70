// Usage: launch DATABASE OTHER-DATABASE SIZE...
// What it costs to go through libgridtune: the host's time for a launch, against a bare
// cuLaunchKernel of the same kernel; and at sizes that only the other database was tuned at, the
// GPU's time against that database's winners.
#include <chrono>
#include <cuda.h>

#include "stopwatch.cuh"

static __global__ void vadd(const float *a, const float *b, float *c, long long n) {
    const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

static gt_kernel *load(const char *database) {
    gt_db *db;
    gt_kernel *kernel;
    GT(gt_open(database, &db));
    GT(gt_load(db, "vadd", nullptr, &kernel));
    gt_close(db);
    return kernel;
}

// A burst is short enough that the queue never fills, so this is the host's time alone.
template <typename Call> static double burst_ns(Call call) {
    constexpr int LAUNCHES = 200;
    CUDA(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < LAUNCHES; i++)
        call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
               .count() /
           LAUNCHES;
}

static void time_host(gt_kernel *kernel) {
    long long n = 1000;
    float *a;
    cudaStream_t stream;
    cudaFunction_t function;
    CUDA(cudaMalloc(&a, 3 * 1024 * sizeof *a));
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaGetFuncBySymbol(&function, (const void *)vadd));
    float *b = a + 1024, *c = b + 1024;
    void *args[] = {&a, &b, &c, &n};
    std::vector<double> bare, ours;
    for (int round = 0; round < 301; round++) {
        bare.push_back(burst_ns([&] {
            require(!cuLaunchKernel(function, 4, 1, 1, 256, 1, 1, 0, stream, args, nullptr),
                    "cuLaunchKernel", "");
        }));
        ours.push_back(burst_ns([&] { GT(gt_launch(kernel, n, args, stream)); }));
    }
    printf("launch: gt_launch %.0f ns, cuLaunchKernel %.0f ns, %.3fx\n", median(ours), median(bare),
           median(ours) / median(bare));
}

static Launch through(gt_kernel *kernel) {
    return [=](void **args, cudaStream_t stream) {
        GT(gt_launch(kernel, *(long long *)args[3], args, stream));
    };
}

int main(int argc, char **argv) {
    Stopwatch stopwatch;
    gt_kernel *answered = load(argv[1]), *tuned = load(argv[2]);
    time_host(answered);
    double sum = 0, worst = 0;
    for (int i = 3; i < argc; i++) {
        const std::vector<double> us =
            stopwatch.time({through(answered), through(tuned)}, atoll(argv[i]), 31);
        const double loss = us[0] / us[1] - 1;
        printf("%10s: answered %9.3f us, tuned there %9.3f us, %+5.1f%%\n", argv[i], us[0], us[1],
               100 * loss);
        sum += loss;
        worst = std::max(worst, loss);
    }
    printf("untuned sizes: %.2f%% slower on average, %.2f%% at worst\n", 100 * sum / (argc - 3),
           100 * worst);
}
