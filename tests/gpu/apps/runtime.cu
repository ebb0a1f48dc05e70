// libgridtune beside the CUDA runtime: in its context, on its streams, and in its graphs.
#include <gridtune.h>

#include "device.cuh"

__global__ void twice(float *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

static void succeed(gt_status status) {
    if (status == GT_OK)
        return;
    fprintf(stderr, "%s\n", gt_last_error());
    exit(1);
}

static gt_kernel *load(const char *name) {
    gt_db *db = nullptr;
    gt_kernel *kernel = nullptr;
    succeed(gt_open(nullptr, &db));
    succeed(gt_load(db, name, nullptr, &kernel));
    gt_close(db);
    return kernel;
}

int main() {
    const int n = 100003;
    float *x = filled(n, 0), *one = filled(n, 1), *s = filled(1, -1);
    gt_kernel *vadd = load("vadd"), *sum = load("sum");
    void *add_args[] = {&x, &one, &x}, *sum_args[] = {&x, &s};
    const auto step = [&](cudaStream_t stream) { // x = 2 * (x + 1), and s is its sum
        succeed(gt_launch(vadd, n, add_args, stream));
        twice<<<n / 256 + 1, 256, 0, stream>>>(x, n);
        succeed(gt_launch(sum, n, sum_args, stream));
    };
    const auto reached = [&](int value) {
        return holds(x, n, [=](int) { return value; }) &&
               holds(s, 1, [=](int) { return value * n; });
    };

    const cudaStream_t stream = new_stream();
    const cudaGraphExec_t graph = capture(stream, [&] { step(stream); });
    CHECK(holds(x, n, [](int) { return 0; }));
    OK(cudaGraphLaunch(graph, stream));
    OK(cudaGraphLaunch(graph, stream));
    CHECK(reached(6));
    step(nullptr);
    CHECK(reached(14));
    step(cudaStreamPerThread);
    CHECK(reached(30));

    gt_answer answer = GT_ANSWER_INIT;
    const int64_t size[] = {1 << 30, 1, 1};
    succeed(gt_kernel_query(vadd, size, &answer));
    printf("%s from %s, grid %u\n", gt_match_name(answer.match), answer.source_device,
           answer.grid[0]);
    gt_unload(vadd);
    gt_unload(sum);
    OK(cudaDeviceSynchronize());
}
