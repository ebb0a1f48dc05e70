// Launches own kernels with steps, structs and tensor maps, through the library and through their
// exported headers, on a stream and in a graph.
#include <gridtune.h>

#include "device.cuh"
#include "tint.cuh"
#include "two_pass.cuh"
#if __has_include("wgmma.cuh")
#include "together.cuh"
#include "wgmma.cuh"
#endif

static cudaStream_t stream;

// Runs `with_header` and the library's kernel, each directly and in a graph, and checks all four.
template <typename Launch, typename Check>
static void all_ways(const char *name, gt_launch_options options, void *const *args, float *output,
                     Launch with_header, Check is_right) {
    gt_db *db = nullptr;
    gt_kernel *kernel = nullptr;
    OK(gt_open(nullptr, &db));
    OK(gt_load(db, name, nullptr, &kernel));
    options.stream = stream;
    for (int way = 0; way < 4; way++) {
        const auto launch = [&] {
            way % 2 ? OK(with_header()) : OK(gt_launch_ex(kernel, &options, args));
        };
        OK(cudaMemsetAsync(output, 0xff, sizeof *output, stream));
        if (way < 2)
            launch();
        else
            OK(cudaGraphLaunch(capture(stream, launch), stream));
        CHECK(is_right());
    }
    printf("%s is right\n", name);
}

static gt_launch_options at(int64_t nx, int64_t ny = 1, int64_t nz = 1) {
    gt_launch_options options = GT_LAUNCH_OPTIONS_INIT;
    options.size[0] = nx, options.size[1] = ny, options.size[2] = nz;
    return options;
}

static void two_pass() {
    int64_t n = 3000001;
    float *x = filled((int)n, 2), *total = filled(1, 0);
    void *args[] = {&x, &n, &total};
    all_ways(
        "two_pass", at(n), args, total,
        [&] { return gridtune::two_pass::launch(x, n, total, n, stream); },
        [&] { return holds(total, 1, [&](int) { return 2 * n; }); });
}

static void tint() {
    struct Picture {
        int width, height;
        float *pixels;
    } from = {301, 7, filled(8428, 2)}, to = {301, 7, filled(8428, 0)};
    float4 colour = {1, 2, 3, 4};
    void *args[] = {&from, &to, &colour};
    all_ways(
        "tint", at(301, 7), args, to.pixels,
        [&] { return gridtune::tint::launch(from, to, colour, 301, 7, 1, stream); },
        [&] { return holds(to.pixels, 8428, [](int i) { return 2 + i % 4 * 2; }); });
}

#if __has_include("wgmma.cuh")
static void wgmma() {
    int n = 330, m = 201, k = 136;
    auto *a = upload<__nv_bfloat16>(m * k, [](int i) { return i % 5; });
    auto *b = upload<__nv_bfloat16>(n * k, [](int i) { return i % 3; });
    float *c = filled(m * n, 0);
    void *args[] = {&a, &b, &c, &n, &m, &k};
    const auto product = [&](int i) {
        int sum = 0;
        for (int j = 0; j < k; j++)
            sum += (i / n * k + j) % 5 * ((i % n * k + j) % 3);
        return sum;
    };
    all_ways(
        "wgmma", at(n, m, k), args, c,
        [&] { return gridtune::wgmma::launch(a, b, c, n, m, k, n, m, k, stream); },
        [&] { return holds(c, m * n, product); });
}

static void together() {
    int n = 700001;
    int *x = upload<int>(n, [](int) { return 1; });
    float *y = filled(n, 0);
    void *args[] = {&x, &y, &n};
    all_ways(
        "together", at(n), args, y, [&] { return gridtune::together::launch(x, y, n, n, stream); },
        [&] { return holds(y, n, [&](int) { return n + 2; }); });
}
#endif

int main() {
    stream = new_stream();
    two_pass();
    tint();
#if __has_include("wgmma.cuh")
    wgmma();
    together();
#endif
}
