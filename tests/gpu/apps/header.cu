// Launches through exported headers. With an argument it checks only what needs no GPU.
#include "chained.cuh"
#include "halves.cuh"
#include "sum.cuh"
#include "transpose.cuh"
#include "vadd.cuh"
#include "weigh.cuh"

#define FILTER "the program's own"
#include "convolution.cuh"
static_assert(sizeof FILTER == 18, "a header must leave the program's macros alone");
#ifdef PAD
#error a header must keep its macros to itself
#endif

#include "device.cuh"

cudaError_t add_in_second_file(const float *a, const float *b, float *c, int n);

static int counting(int i) {
    return i;
}

static void refusals() {
    alignas(256) static float x[4096], y[4096];
    OK(add_in_second_file(nullptr, nullptr, nullptr, 0));
    CHECK(gridtune::vadd::launch(x, y, x + 1, 8) == cudaErrorInvalidValue);
    CHECK(gridtune::vadd::launch(x, nullptr, y, 8) == cudaErrorInvalidValue);
    CHECK(gridtune::vadd::launch(x, x, y, -1) == cudaErrorInvalidValue);
    CHECK(gridtune::vadd::launch(x, x, y, 1LL << 50) == cudaErrorInvalidValue);
    CHECK(gridtune::sum::launch(x, x + 3, 8) == cudaErrorInvalidValue);
    CHECK(gridtune::transpose::launch(x, x, 8, 8, 8, 8, 1) == cudaErrorInvalidValue);
    CHECK(gridtune::transpose::launch(y, x + 1, 8, 8, 8, 8, 1) == cudaErrorInvalidValue);
    CHECK(gridtune::weigh::set_weights(x, 3) == cudaErrorInvalidValue);
    CHECK(gridtune::weigh::launch(y, x, 1024) == cudaErrorInvalidValue); // no constant yet
}

static void maps() {
    const int n = 100003;
    float *a = upload(n + 2, counting), *b = filled(n, 2), *c = filled(n + 1, -1);
    for (int count : {1, 498, n}) {
        OK(gridtune::vadd::launch(a, b, c, count));
        CHECK(holds(c, n + 1, [=](int i) { return i < count ? i + 2 : -1; }));
    }
    OK(add_in_second_file(a + 1, b, c, n));
    CHECK(holds(c, n, [](int i) { return i + 3; }));
    OK(gridtune::vadd::launch(a, b, a, n));
    CHECK(holds(a, n, [](int i) { return i + 2; }));

    auto *narrow = upload<__half>(n, [](int i) { return i % 50; });
    auto *brain = upload<__nv_bfloat16>(n, [](int) { return 7; });
    OK(gridtune::halves::launch(__nv_bfloat16(3.0f), narrow, brain, brain, n));
    CHECK(holds(brain, n, [](int i) { return 3 * (i % 50) + 7; }));
}

static void chain() {
    const int n = 1000003;
    float *sums[] = {upload(n, counting), filled(n, -1)}, *one = filled(n, 1);
    const cudaStream_t stream = new_stream();
    for (int i = 0; i < 50; i++)
        OK(gridtune::log2::launch(sums[i % 2], one, sums[1 - i % 2], n, stream));
    CHECK(holds(sums[0], n, [](int i) { return i + 50; }));
}

static void reductions() {
    const int n = 1000003;
    float *x = filled(n, 1), *s = filled(40, -1);
    const cudaStream_t streams[] = {0, new_stream(), new_stream(), new_stream()};
    for (int i = 0; i < 40; i++)
        OK(gridtune::sum::launch(x, s + i, 25000 * i, streams[i % 4]));
    CHECK(holds(s, 40, [](int i) { return 25000 * i; }));

    void *workspace = filled(gridtune::sum::workspace_bytes / sizeof(float), 0);
    const cudaGraphExec_t graph = capture(streams[1], [&] {
        OK(gridtune::sum::launch(x, s, n, streams[1], workspace));
        OK(gridtune::sum::launch(x, s + 1, n - 1, streams[1]));
    });
    OK(cudaGraphLaunch(graph, streams[1]));
    CHECK(holds(s, 2, [=](int i) { return n - i; }));
}

static void own_kernels() {
    const int w = 101, h = 37, pitch = w + 8;
    float *src = upload(pitch * (h + 8), counting), *dst = filled(w * h, -1);
    OK(gridtune::transpose::launch(dst, src, w, h, w, h, 1));
    CHECK(holds(dst, w * h, [=](int i) { return i % h * w + i / h; }));

    float filter[81] = {};
    filter[0] = 1, filter[80] = 2;
    OK(gridtune::convolution::set_filter(filter, 81));
    OK(gridtune::convolution::launch(dst, src, w, h, w, h, 1));
    CHECK(holds(dst, w * h, [=](int i) { return 3 * (i / w * pitch + i % w) + 16 * (pitch + 1); }));

    const float weights[] = {2, 3, 4, 5};
    OK(gridtune::weigh::set_weights(weights, 4));
    CHECK(gridtune::weigh::launch(dst, src, 2048) == cudaErrorNotSupported);
    OK(gridtune::weigh::launch(dst, src, 1024));
    CHECK(holds(dst, 1024, [](int i) { return (2 + i % 4) * i; }));
}

int main(int argc, char **) {
    refusals();
    if (argc == 1) {
        maps();
        chain();
        reductions();
        own_kernels();
    }
    puts("right");
}
