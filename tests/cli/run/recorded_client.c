/* An application whose calls are recorded.
 *
 *   rows ROWS COLS STYLE...   launches "rows" of recorded.sh with x and y `dense`, `turned` or
 *                             `sliced`, checks the results, and prints each answer
 *   retyped                   passes that kernel doubles
 *   query NAME TYPES SIZE...  asks for each size from several threads; TYPES may be empty
 *   add NAME SIZE...          launches c = a + b, checks the results, and prints each answer */
#include <cuda.h>
#include <pthread.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

static gt_kernel *load(const char *name) {
    gt_db *db = NULL;
    gt_kernel *kernel = NULL;
    OK(gt_open(NULL, &db));
    OK(gt_load(db, name, NULL, &kernel));
    gt_close(db);
    return kernel;
}

/* Element i is i % 7, on the host and on the device. */
static float *upload(float **host, size_t count) {
    CUdeviceptr device = 0;
    *host = malloc(count * sizeof **host);
    for (size_t i = 0; i < count; i++)
        (*host)[i] = (float)(i % 7);
    CU(cuMemAlloc(&device, count * sizeof **host));
    CU(cuMemcpyHtoDAsync(device, *host, count * sizeof **host, NULL));
    return (float *)(uintptr_t)device; // NOLINT(performance-no-int-to-ptr)
}

static void download(float *host, const float *device, size_t count) {
    CU(cuMemcpyDtoHAsync(host, (uintptr_t)device, count * sizeof *host, NULL));
    CU(cuStreamSynchronize(NULL));
}

static void print_answer(const gt_answer *answer) {
    printf("%s %d %.17g %s\n", gt_match_name(answer->match), answer->verified, answer->time_us,
           answer->config);
}

static void launch_rows(gt_kernel *kernel, const int64_t *shape, const int64_t *strides) {
    const size_t count = (size_t)(3 * shape[0] * shape[1]);
    float *x = NULL, *y = NULL;
    const gt_array arrays[] = {{upload(&x, count), "f32", 2, shape, strides},
                               {upload(&y, count), "f32", 2, shape, strides}};
    gt_answer answer = GT_ANSWER_INIT;
    OK(gt_kernel_query_arrays(kernel, arrays, 2, NULL, &answer));
    print_answer(&answer);
    for (int again = 0; again < 2; again++)
        OK(gt_launch_arrays(kernel, arrays, 2, NULL));
    download(y, arrays[1].data, count);
    for (int64_t row = 0; row < shape[0]; row++) {
        const int64_t first = row * strides[0], end = first + shape[1] * strides[1];
        float sum = 0;
        for (int64_t at = first; at < end; at += strides[1])
            sum += x[at];
        for (int64_t at = first; at < end; at += strides[1])
            CHECK(y[at] == x[at] + sum);
    }
    free(x);
    free(y);
}

static void rows(char **words) {
    gt_kernel *kernel = load("rows");
    const int64_t shape[] = {strtoll(words[0], NULL, 10), strtoll(words[1], NULL, 10)};
    for (words += 2; *words; words++)
        launch_rows(kernel, shape,
                    **words == 't'   ? (int64_t[]){1, shape[0]}
                    : **words == 's' ? (int64_t[]){3 * shape[1], 1}
                                     : (int64_t[]){shape[1], 1});
    gt_unload(kernel);
}

static void retyped(char **words) {
    (void)words;
    gt_kernel *kernel = load("rows");
    const int64_t shape[] = {3, 5};
    const gt_array arrays[] = {{NULL, "float64", 2, shape, NULL}, {NULL, "f64", 2, shape, NULL}};
    REFUSED(gt_launch_arrays(kernel, arrays, 2, NULL), GT_INVALID_ARGUMENT, "'x' must hold f32");
    gt_unload(kernel);
}

static gt_db *shared_db;

static void *ask(void *context) {
    char **words = context;
    gt_options options = GT_OPTIONS_INIT;
    options.types = *words[1] ? words[1] : NULL;
    for (char **size = words + 2; *size; size++) {
        gt_answer answer = GT_ANSWER_INIT;
        gt_query(shared_db, words[0], strtoll(*size, NULL, 10), &options, &answer);
    }
    if (*gt_last_error())
        puts(gt_last_error());
    return NULL;
}

static void query(char **words) {
    pthread_t threads[4];
    OK(gt_open(NULL, &shared_db));
    for (size_t i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, ask, words) == 0);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    gt_close(shared_db);
}

static void add(char **words) {
    gt_kernel *kernel = load(*words);
    while (*++words) {
        const int64_t n = strtoll(*words, NULL, 10);
        float *in = NULL, *out = NULL;
        float *a = upload(&in, (size_t)n + 1), *b = a + 1, *c = upload(&out, (size_t)n);
        gt_answer answer = GT_ANSWER_INIT;
        OK(gt_kernel_query(kernel, (int64_t[]){n, 1, 1}, &answer));
        print_answer(&answer);
        for (int shift = 0; shift < 2; shift++) { /* the second needs a narrower variant */
            OK(gt_launch(kernel, n, (void *[]){&a, shift ? &b : &a, &c}, NULL));
            download(out, c, (size_t)n);
            for (int64_t i = 0; i < n; i++)
                CHECK(out[i] == in[i] + in[i + shift]);
        }
        free(in);
        free(out);
    }
    gt_unload(kernel);
}

int main(int argc, char **argv) {
    (void)argc;
    const struct scenario scenarios[] = {
        {"rows", rows}, {"retyped", retyped}, {"query", query}, {"add", add}};
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
