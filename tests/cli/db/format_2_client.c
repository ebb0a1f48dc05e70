/* Launches what format 2 added, for formats.sh: signatures, arrays with strides, and steps. It
 * prints the config of each launch, and uses nothing that the release of that format lacked. */
#include <cuda.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

enum { N = 1 << 16 };
static float host[N];
static CUdeviceptr x, y, s;

static void *pointer(CUdeviceptr address) {
    void *result = NULL;
    memcpy(&result, &address, sizeof result);
    return result;
}

static const float *fetch(CUdeviceptr from) {
    CU(cuMemcpyDtoHAsync(host, from, sizeof host, NULL));
    CU(cuStreamSynchronize(NULL));
    return host;
}

static void launch_rows(gt_kernel *kernel, int64_t rows, int64_t cols, const int64_t strides[2]) {
    const int64_t shape[] = {rows, cols};
    const gt_array arrays[] = {{pointer(x), "f32", 2, shape, strides},
                               {pointer(y), "f32", 2, shape, NULL},
                               {pointer(s), "f32", 1, shape, NULL}};
    gt_answer answer = GT_ANSWER_INIT;
    OK(gt_kernel_query_arrays(kernel, arrays, 3, NULL, &answer));
    printf("rows %d %d: %s, verified %d, %s\n", (int)rows, (int)cols, gt_match_name(answer.match),
           answer.verified, answer.config);
    OK(gt_launch_arrays(kernel, arrays, 3, NULL));
    for (int64_t r = 0; r < rows; r++) {
        int64_t sum = 0;
        for (int64_t c = 0; c < cols; c++)
            sum += (r * strides[0] + c * strides[1]) % 7;
        CHECK(fetch(s)[r] == (float)sum);
        fetch(y);
        for (int64_t c = 0; c < cols; c++)
            CHECK(host[r * cols + c] == (float)(sum - (r * strides[0] + c * strides[1]) % 7));
    }
}

static void arrays(gt_db *db) {
    gt_options options = GT_OPTIONS_INIT;
    gt_kernel *kernel = NULL;
    gt_argument argument = GT_ARGUMENT_INIT;
    options.types = "T=f16";
    OK(gt_load(db, "rows", &options, &kernel));
    OK(gt_argument_info(kernel, 0, (int64_t[]){1, 1, 1}, &argument));
    CHECK(strcmp(argument.type, "f16") == 0);
    gt_unload(kernel);
    OK(gt_load(db, "rows", NULL, &kernel));
    launch_rows(kernel, 4, 64, (int64_t[]){64, 1});
    launch_rows(kernel, 4, 64, (int64_t[]){1, 4});
    launch_rows(kernel, 3, 61, (int64_t[]){70, 1});
    launch_rows(kernel, 1, 20000, (int64_t[]){20000, 1});
    gt_unload(kernel);
}

static void steps(gt_db *db) {
    gt_kernel *kernel = NULL;
    OK(gt_load(db, "two_pass", NULL, &kernel));
    for (int64_t n = 700; n < N; n *= 9) {
        OK(gt_launch(kernel, n, (void *[]){&x, &n, &s}, NULL));
        CHECK(fetch(s)[0] == (float)(3 * n));
    }
    gt_unload(kernel);
}

int main(void) {
    gt_db *db = NULL;
    CUcontext context = NULL;
    CU(cuInit(0));
    CU(cuDevicePrimaryCtxRetain(&context, 0));
    CU(cuCtxSetCurrent(context));
    CUdeviceptr *const buffers[] = {&x, &y, &s};
    for (size_t i = 0; i < COUNT(buffers); i++)
        CU(cuMemAlloc(buffers[i], sizeof host));
    for (int i = 0; i < N; i++)
        host[i] = (float)(i % 7);
    CU(cuMemcpyHtoDAsync(x, host, sizeof host, NULL));
    CU(cuStreamSynchronize(NULL));
    OK(gt_open(NULL, &db));
    arrays(db);
    steps(db);
    gt_close(db);
    for (size_t i = 0; i < COUNT(buffers); i++)
        CU(cuMemFree(*buffers[i]));
    return 0;
}
