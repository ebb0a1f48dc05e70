/* Launches the kernels of steps.sh, on the stand-in driver or a real one. */
#include <cuda.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

enum { MOST = 1 << 20 };
static float host[MOST];

static gt_kernel *load(const char *name) {
    static gt_db *db;
    static gt_kernel *kernel;
    OK(gt_open(NULL, &db));
    OK(gt_load(db, name, NULL, &kernel));
    return kernel;
}

/* Element i is i % 7. */
static CUdeviceptr upload(int count) {
    static CUdeviceptr arrays[8], *next = arrays;
    for (int i = 0; i < count; i++)
        host[i] = (float)(i % 7);
    CU(cuMemAlloc(next, sizeof *host * (size_t)count));
    CU(cuMemcpyHtoDAsync(*next, host, sizeof *host * (size_t)count, NULL));
    CU(cuCtxSynchronize());
    return *next++;
}

static void download(CUdeviceptr array, int count) {
    CU(cuMemcpyDtoHAsync(host, array, sizeof *host * (size_t)count, NULL));
    CU(cuCtxSynchronize());
}

static void check_doubled(CUdeviceptr y, int count) {
    download(y, count);
    for (int i = 0; i < count; i++)
        CHECK(host[i] == 2 * (float)(i % 7));
}

static void two_pass(char **words) {
    (void)words;
    gt_kernel *kernel = load("two_pass");
    int64_t n = 700000;
    CUdeviceptr x = upload((int)n), total = upload(1);
    CHECK(gt_argument_count(kernel) == 3 && gt_workspace_bytes(kernel) > 0);
    OK(gt_launch(kernel, n, (void *[]){&x, &n, &total}, NULL));
    download(total, 1);
    CHECK(host[0] == 2100000);
}

static void tint(char **words) {
    (void)words;
    gt_kernel *kernel = load("tint");
    struct image {
        int width, height;
        CUdeviceptr pixels;
    } from = {37, 5, upload(740)}, to = {37, 5, upload(740)};
    float colour[] = {2, 2, 2, 2};
    const gt_launch_options options = {sizeof options, .size = {37, 5, 1}};
    OK(gt_launch_ex(kernel, &options, (void *[]){&from, &to, colour}));
    check_doubled(to.pixels, 740);
    REFUSED(gt_launch_ex(kernel, &options, (void *[]){&from, NULL, colour}), GT_INVALID_ARGUMENT,
            "args[1] is NULL");
    REFUSED(gt_launch_ex(kernel, &options, (void *[]){&from, &from, colour}), GT_INVALID_ARGUMENT,
            "'from.pixels' and 'to.pixels' overlap");
    to.height = 6;
    REFUSED(gt_launch_ex(kernel, &options, (void *[]){&from, &to, colour}), GT_INVALID_ARGUMENT,
            "'to.height' contradicts the size");
}

static void relay(char **words) {
    (void)words;
    gt_kernel *kernel = load("k");
    CUdeviceptr x = upload(1025), y = upload(1025);
    int n = 1000;
    for (int again = 0; again < 2; again++)
        OK(gt_launch(kernel, n, (void *[]){&y, &x, &n}, NULL));
    check_doubled(y, n);
    n = 1025;
    REFUSED(gt_launch(kernel, n, (void *[]){&y, &x, &n}, NULL), GT_UNVERIFIED, "tune this size");
}

static void mapped(char **words) {
    (void)words;
    gt_kernel *kernel = load("k");
    CUdeviceptr x = upload(900), y = upload(900);
    gt_launch_options options = {sizeof options, .size = {100, 9, 1}};
    OK(gt_launch_ex(kernel, &options, (void *[]){&y, &x}));
    check_doubled(y, 900);
    options.size[0] = 99; /* its rows are not a multiple of 16 bytes */
    REFUSED(gt_launch_ex(kernel, &options, (void *[]){&y, &x}), GT_UNVERIFIED, "tune this size");
}

/* x is tuned with 4096 elements, and here y starts after 8. */
static void lengths(char **words) {
    (void)words;
    gt_kernel *kernel = load("k");
    CUdeviceptr x = upload(2048), y = x + 32;
    int n = 1024;
    int64_t length = 8;
    const gt_launch_options options = {sizeof options, .size = {n, 1, 1}};
    // NOLINTBEGIN(performance-no-int-to-ptr)
    const gt_array arrays[] = {
        {(void *)y, .rank = 1, options.size}, {(void *)x, .rank = 1, &length}, {.data = &n}};
    // NOLINTEND(performance-no-int-to-ptr)
    OK(gt_launch(kernel, n, (void *[]){&y, &x, &n}, NULL));
    OK(gt_launch_arrays(kernel, arrays, 3, &options));
    length = 9;
    REFUSED(gt_launch_arrays(kernel, arrays, 3, &options), GT_INVALID_ARGUMENT, "overlap");
    n = 2048;
    REFUSED(gt_launch(kernel, 1024, (void *[]){&y, &x, &n}, NULL), GT_INVALID_ARGUMENT,
            "'n' contradicts the size");
    CU(cuCtxSynchronize());
}

static void padded(char **words) {
    gt_kernel *kernel = load("k");
    CUdeviceptr x = upload(1024), y = upload(1024);
    int pitch = (int)strtol(words[0], NULL, 10);
    OK(gt_launch(kernel, 1024, (void *[]){&y, &x, &pitch}, NULL));
    check_doubled(y, 1024);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"two_pass", two_pass}, {"tint", tint},
                                                {"relay", relay},       {"mapped", mapped},
                                                {"padded", padded},     {"lengths", lengths}};
    (void)argc;
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
