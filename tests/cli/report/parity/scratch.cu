// Usage: scratch library|header SCENARIO
// Checks which calls get the same workspace, which the stand-in driver tells.
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "both.h"

extern "C" void *standin_shown();

enum { N = 256, MANY = 100 };
static gt_kernel *sum, *total, *parts;

struct Operands {
    alignas(256) float values[N];
    alignas(256) float result = -1;
    float *x = values, *s = &result;
    int n = N;

    explicit Operands(float value = 1) {
        for (float &each : values)
            each = value;
    }
};

static int try_sum(CUstream stream) {
    static thread_local Operands o;
    void *args[] = {&o.x, &o.s};
    o.result = N; // a captured launch does not run
    const int status = through_header ? (int)gridtune::sum::launch(o.x, o.s, N, stream)
                                      : (int)gt_launch(sum, N, args, stream);
    REQUIRE(o.result == N);
    return status;
}

static void *workspace_on(CUstream stream) {
    REQUIRE(!try_sum(stream));
    return standin_shown();
}

static CUstream new_stream() {
    CUstream stream = nullptr;
    REQUIRE(!cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

// The stand-in gives each such stream the handle of the one before.
static void *workspace_on_a_passing_stream() {
    const CUstream stream = new_stream();
    void *const workspace = workspace_on(stream);
    REQUIRE(workspace_on(stream) == workspace && !cuStreamDestroy(stream));
    return workspace;
}

template <typename Work> void in_another_thread(Work work) {
    std::thread([&] { cuCtxSetCurrent(context), work(); }).join();
}

// Only the executable is left.
template <typename Work>
CUgraphExec capture(CUstream stream, Work work,
                    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL) {
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    REQUIRE(!cuStreamBeginCapture(stream, mode));
    work();
    REQUIRE(!cuStreamEndCapture(stream, &graph) && !cuGraphInstantiate(&executable, graph, 0));
    cuGraphDestroy(graph);
    return executable;
}

// Each of these calls takes two launches, and other threads' come between them.
static void add_up_in_steps(Operands &o, int call) {
    const int64_t halves[] = {N / 2};
    const gt_array pieces[] = {{o.x, "f32", 1, halves, nullptr},
                               {o.x + N / 2, "f32", 1, halves, nullptr},
                               {o.s, "f32", 0, nullptr, nullptr}};
    const gt_list lists[] = {{pieces, 2}, {pieces + 2, 1}};
    void *args[] = {&o.x, &o.s, &o.n};
    o.result = -1;
    if (through_header)
        REQUIRE(!(call % 2 ? gridtune::total::launch(o.x, o.s, N)
                           : gridtune::parts::launch(o.x, o.s, N, N)));
    else
        REQUIRE(!(call % 3 ? gt_launch(call % 3 == 1 ? total : parts, N, args, nullptr)
                           : gt_launch_lists(total, lists, 2, nullptr)));
    REQUIRE(o.result == N * o.values[0]);
}

static void threads() {
    std::vector<std::thread> all;
    unsetenv("STANDIN_SHOW");
    for (int t = 1; t <= 8; t++)
        all.emplace_back([t] {
            Operands operands(t);
            for (int call = 0; call < 300; call++)
                add_up_in_steps(operands, call);
        });
    for (std::thread &thread : all)
        thread.join();
}

static void streams() {
    std::set<void *> seen;
    setenv("STANDIN_BUSY", "1", 1);
    REQUIRE(seen.insert(workspace_on(nullptr)).second);
    REQUIRE(!seen.insert(workspace_on(CU_STREAM_LEGACY)).second);
    for (int i = 0; i < MANY; i++) {
        REQUIRE(seen.insert(workspace_on(new_stream())).second);
        REQUIRE(seen.insert(workspace_on_a_passing_stream()).second);
        in_another_thread([&] { REQUIRE(seen.insert(workspace_on(CU_STREAM_PER_THREAD)).second); });
    }
    setenv("STANDIN_BUSY", "0", 1);
    for (int i = 0; i < 10 * MANY; i++)
        REQUIRE(seen.count(workspace_on_a_passing_stream()));
}

static void graphs() {
    const CUstream stream = new_stream(), branch = new_stream();
    std::set<void *> seen = {workspace_on(stream)};
    std::vector<CUgraphExec> alive;
    for (int i = 0; i < MANY; i++)
        alive.push_back(capture(stream, [&] {
            void *const workspace = workspace_on(stream);
            REQUIRE(seen.insert(workspace).second && seen.insert(workspace_on(branch)).second);
            REQUIRE(workspace_on(stream) == workspace);
        }));
    REQUIRE(seen.insert(workspace_on(branch)).second);
    for (CUgraphExec executable : alive)
        cuGraphExecDestroy(executable);
    for (int i = 0; i < 10 * MANY; i++)
        cuGraphExecDestroy(capture(stream, [&] { REQUIRE(seen.count(workspace_on(stream))); }));
}

// The stand-in fails any call that would spoil one. The first is also the header's first launch.
static void captures() {
    const CUstream stream = new_stream();
    for (CUstreamCaptureMode mode :
         {CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
          CU_STREAM_CAPTURE_MODE_RELAXED}) {
        const auto work = [&] {
            workspace_on(stream);
            in_another_thread([] {
                gt_unload(load("sum"));
                for (int i = 0; i < MANY; i++)
                    workspace_on_a_passing_stream();
            });
            REQUIRE(!cuStreamSynchronize(nullptr) == (mode == CU_STREAM_CAPTURE_MODE_RELAXED));
        };
        capture(stream, work, mode);
    }
}

// Three calls share a workspace in one graph, with another kernel's launches between them.
static void capture_in_turns() {
    const CUstream stream = new_stream();
    Operands o;
    void *args[] = {&o.x, &o.s};
    capture(stream, [&] {
        for (int i = 0; i < 3; i++) {
            workspace_on(stream);
            REQUIRE(i == 2 || !gt_launch(load("total"), N, args, stream));
        }
    });
}

static void chained_in_turns() {
    sum = load("sum", true);
    capture_in_turns();
}

// No kernel's need depends on its call yet, so this reaches into the header.
static void growing() {
    gridtune_sum::Loaded *gpu = nullptr;
    std::set<void *> seen;
    REQUIRE(!gridtune_sum::current_loaded(gpu));
    for (size_t bytes = 1 << 20; bytes < 16 << 20; bytes += 1 << 16) {
        gpu->workspace_bytes = bytes;
        seen.insert(workspace_on(nullptr));
        REQUIRE(gpu->pool.first->bytes >= bytes);
    }
    REQUIRE(seen.size() == 5);
}

static void short_of_memory() {
    REQUIRE(try_sum(nullptr) == (through_header ? (int)cudaErrorMemoryAllocation : GT_CUDA_ERROR));
    workspace_on(nullptr);
}

// Where the driver will not tell when a workspace's work is over, no other call gets it.
static void untied() {
    const CUstream stream = new_stream();
    void *workspace = nullptr;
    capture(stream, [&] { workspace = workspace_on(stream); });
    REQUIRE(workspace_on(stream) != workspace);
}

static void unrecorded() {
    std::set<void *> seen;
    void *latest = nullptr;
    while (seen.insert(latest = workspace_on_a_passing_stream()).second)
        REQUIRE(seen.size() < MANY);
    REQUIRE(seen.size() == 32 + 2); // those that are kept, the one without an event, and another
}

// A graph may outlive its kernel, as long as it does not run.
static void unload() {
    const CUstream stream = new_stream();
    workspace_on(stream);
    const CUgraphExec executable = capture(stream, [&] { workspace_on(stream); });
    cuGraphExecDestroy(capture(stream, [] { gt_unload(sum), gt_unload(total), gt_unload(parts); }));
    cuGraphExecDestroy(executable);
    cuStreamDestroy(stream);
}

int main(int, char **argv) {
    const struct {
        std::string name;
        void (*run)();
    } scenarios[] = {{"threads", threads},
                     {"streams", streams},
                     {"graphs", graphs},
                     {"captures", captures},
                     {"untied", untied},
                     {"unrecorded", unrecorded},
                     {"unload", unload},
                     {"growing", growing},
                     {"in_turns", capture_in_turns},
                     {"chained", chained_in_turns},
                     {"short_of_memory", short_of_memory}};
    start(argv[1]);
    setenv("STANDIN_SHOW", "3", 1);
    sum = load("sum"), total = load("total"), parts = load("parts");
    for (const auto &scenario : scenarios)
        if (scenario.name == argv[2])
            return scenario.run(), 0;
    return 2;
}
