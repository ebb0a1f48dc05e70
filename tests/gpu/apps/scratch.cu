// Usage: scratch library|header
// Sums from many threads, streams and graphs at once, each of which has values of its own.
#include <atomic>
#include <string>
#include <thread>

#include "parts.cuh"
#include "sum.cuh"
#include "total.cuh"

#include "../kernels/tuned.cuh"

enum { N = 8192, THREADS = 8, STREAMS = 40, CALLS = 100000, PER_THREAD = CALLS / THREADS };
enum { SLOT = 4 }; // floats from one result to the next, since an own kernel wants them aligned

static bool through_header;
static gt_kernel *sum, *total, *parts;
static float *inputs[THREADS], *results;
static unsigned *counts; // of the results that were checked, and of the wrong ones

// The kernels take turns.
static void add_up(int thread, int call, cudaStream_t stream) {
    float *x = inputs[thread], *s = results + SLOT * (thread * PER_THREAD + call);
    int n = N;
    void *args[] = {&x, &s, &n};
    const int64_t half[] = {N / 2};
    const gt_array pieces[] = {{x, "f32", 1, half, nullptr},
                               {x + N / 2, "f32", 1, half, nullptr},
                               {s, "f32", 0, nullptr, nullptr}};
    const gt_list lists[] = {{pieces, 2}, {pieces + 2, 1}};
    gt_launch_options options = GT_LAUNCH_OPTIONS_INIT;
    options.stream = stream;
    if (through_header)
        OK(call % 3 == 0   ? gridtune::sum::launch(x, s, N, stream)
           : call % 3 == 1 ? gridtune::total::launch(x, s, N, stream)
                           : gridtune::parts::launch(x, s, n, N, stream));
    else if (call % 4 == 3)
        GT(gt_launch_lists(total, lists, 2, &options));
    else
        GT(gt_launch(call % 4 == 0 ? sum : call % 4 == 1 ? total : parts, N, args, stream));
}

static __global__ void check_and_clear(float *of_thread, int calls, float wanted, unsigned *tally) {
    for (int call = threadIdx.x; call < calls; call += blockDim.x) {
        atomicAdd(tally, 1);
        atomicAdd(tally + 1, of_thread[SLOT * call] != wanted);
        of_thread[SLOT * call] = -1;
    }
}

static void check_results(int thread, int calls, cudaStream_t stream) {
    check_and_clear<<<1, 256, 0, stream>>>(results + SLOT * thread * PER_THREAD, calls,
                                           (thread + 1.0f) * N, counts);
}

static void report(const char *scenario) {
    unsigned tally[2];
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(tally, counts, sizeof tally, cudaMemcpyDeviceToHost));
    OK(cudaMemset(counts, 0, sizeof tally));
    OK(cudaDeviceSynchronize());
    printf("%s: %u of %u sums are wrong\n", scenario, tally[1], tally[0]);
}

template <typename Work> static void in_all_threads(Work work) {
    std::vector<std::thread> threads;
    for (int thread = 0; thread < THREADS; thread++)
        threads.emplace_back(work, thread);
    for (std::thread &thread : threads)
        thread.join();
}

static void check_all(const char *scenario) {
    OK(cudaDeviceSynchronize());
    for (int thread = 0; thread < THREADS; thread++)
        check_results(thread, PER_THREAD, nullptr);
    report(scenario);
}

static void share_streams(const std::vector<cudaStream_t> &streams, const char *scenario) {
    in_all_threads([&](int thread) {
        for (int call = 0; call < PER_THREAD; call++)
            add_up(thread, call, streams[(call / 7 + thread) % streams.size()]);
    });
    check_all(scenario);
}

// Each stream is destroyed with its work pending, while one more thread captures graph after graph.
static void pass_through_streams() {
    std::atomic<bool> done(false);
    std::thread captor([&] {
        const cudaStream_t stream = new_stream();
        while (!done)
            OK(cudaGraphExecDestroy(capture(stream, [&] {
                for (int call = 0; call < 4; call++)
                    add_up(0, call, stream);
            })));
    });
    in_all_threads([](int thread) {
        for (int call = 0; call < PER_THREAD;) {
            const cudaStream_t stream = new_stream();
            for (int i = 0; i < 25; i++)
                add_up(thread, call++, stream);
            OK(cudaStreamDestroy(stream));
        }
    });
    done = true;
    captor.join();
    check_all("passing streams");
}

// Its calls are on two branches, whose streams do not outlast them. Only a clone's executable is
// left of it.
static cudaGraphExec_t capture_calls(int thread, int calls, cudaStream_t stream) {
    cudaGraph_t graph, clone;
    cudaGraphExec_t executable;
    cudaEvent_t fork, join;
    OK(cudaEventCreate(&fork) || cudaEventCreate(&join));
    OK(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)(thread % 3)));
    OK(cudaEventRecord(fork, stream));
    for (int first = 0; first < calls; first += calls / 2) {
        const cudaStream_t branch = new_stream();
        OK(cudaStreamWaitEvent(branch, fork));
        for (int call = first; call < first + calls / 2; call++)
            add_up(thread, call, branch);
        OK(cudaEventRecord(join, branch) || cudaStreamWaitEvent(stream, join));
        OK(cudaStreamDestroy(branch));
    }
    check_results(thread, calls, stream);
    OK(cudaStreamEndCapture(stream, &graph) || cudaGraphClone(&clone, graph));
    OK(cudaGraphDestroy(graph) || cudaGraphInstantiate(&executable, clone, 0));
    OK(cudaGraphDestroy(clone));
    return executable;
}

// All are captured on one stream, as PyTorch's are.
static void replay_side_by_side(const std::vector<cudaStream_t> &streams) {
    const int calls = 50;
    cudaGraphExec_t graphs[THREADS];
    for (int thread = 0; thread < THREADS; thread++)
        graphs[thread] = capture_calls(thread, calls, streams[0]);
    in_all_threads([&](int thread) {
        for (int replay = 0; replay < PER_THREAD / calls; replay++)
            OK(cudaGraphLaunch(graphs[thread], streams[thread]));
    });
    report("graphs");
}

int main(int, char **argv) {
    through_header = argv[1] == std::string("header");
    for (int thread = 0; thread < THREADS; thread++)
        inputs[thread] = filled(N, thread + 1);
    results = filled(SLOT * CALLS, -1);
    counts = upload<unsigned>(2, [](int) { return 0; });
    sum = load("sum"), total = load("total", true), parts = load("parts");
    std::vector<cudaStream_t> streams;
    while (streams.size() < STREAMS)
        streams.push_back(new_stream());
    replay_side_by_side(streams); // first, so that a header loads its code during a capture
    share_streams(streams, "40 streams");
    share_streams({nullptr}, "one stream");
    pass_through_streams();
}
