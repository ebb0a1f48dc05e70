// Chains in which each launch reads, or overwrites, the data of the one before. A launch that began
// its work too early would lose a step.
#include "tuned.cuh"

enum { ROUNDS = 200 };

// The offsets make each thread depend on other threads' elements.
static void enqueue(gt_kernel *step, gt_kernel *total, int *a, int *b, long long *sums, int n,
                    cudaStream_t stream) {
    for (int round = 0; round < ROUNDS; round++) {
        int *rest_of_b = b + n / 2, *rest_of_a = a + n / 2;
        long long *sum = sums + round;
        void *forth[] = {&a, &b}, *in_place[] = {&b, &b}, *back[] = {&b, &a},
             *rest[] = {&rest_of_b, &rest_of_a}, *add_up[] = {&a, &sum};
        GT(gt_launch(step, n, forth, stream));
        GT(gt_launch(step, n, in_place, stream));
        GT(gt_launch(step, n - n / 2, rest, stream));
        GT(gt_launch(step, n / 2, back, stream));
        GT(gt_launch(total, n, add_up, stream));
    }
}

int main() {
    gt_kernel *step = load("step", true), *total = load("total", true);
    cudaStream_t stream = new_stream();
    for (int n : {498, 70001, 1 << 20, 5000003})
        for (bool captured : {false, true}) {
            const auto zero = [](int) { return 0; };
            int *a = upload<int>(n, zero), *b = upload<int>(n, zero);
            long long *sums = upload<long long>(ROUNDS, zero), got[ROUNDS];
            if (captured)
                OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
            enqueue(step, total, a, b, sums, n, stream);
            if (captured) {
                cudaGraph_t graph;
                cudaGraphExec_t chain;
                OK(cudaStreamEndCapture(stream, &graph));
                OK(cudaGraphInstantiate(&chain, graph));
                OK(cudaGraphLaunch(chain, stream));
            }
            CHECK(holds(a, n, [](int) { return 3 * ROUNDS; }));
            OK(cudaMemcpy(got, sums, sizeof got, cudaMemcpyDeviceToHost));
            for (int round = 0; round < ROUNDS; round++)
                CHECK(got[round] == 3ll * (round + 1) * n);
        }
}
