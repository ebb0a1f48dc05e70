/* Launches the kernels of tests/gpu/apps/kernels.sh as an application does, for library.sh. */
#include <cuda.h>
#include <pthread.h>
#include <stdbool.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

enum { CAPACITY = 40000, GUARD = 64 };

static CUstream stream;
static float host[CAPACITY];
static CUdeviceptr arrays[8];
static size_t array_count;

static gt_status try_load(const char *name, const gt_options *options, gt_kernel **kernel) {
    gt_db *db = NULL;
    OK(gt_open(NULL, &db));
    const gt_status status = gt_load(db, name, options, kernel);
    gt_close(db);
    return status;
}

/* The program has not started the driver, so the library gives it a context. */
static gt_kernel *load(const char *name, bool chained) {
    gt_options options = GT_OPTIONS_INIT;
    gt_kernel *kernel = NULL;
    options.chained = chained;
    OK(try_load(name, &options, &kernel));
    CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return kernel;
}

/* Element i becomes first + step * i. */
static void fill(CUdeviceptr array, float first, float step) {
    for (int i = 0; i < CAPACITY; i++)
        host[i] = first + step * (float)i;
    CU(cuMemcpyHtoDAsync(array, host, sizeof host, stream));
    CU(cuStreamSynchronize(stream));
}

static CUdeviceptr allocate(size_t bytes) {
    CHECK(array_count < COUNT(arrays));
    CU(cuMemAlloc(&arrays[array_count], bytes));
    return arrays[array_count++];
}

static void free_arrays(void) {
    while (array_count)
        CU(cuMemFree(arrays[--array_count]));
}

static CUdeviceptr new_array(float first, float step) {
    const CUdeviceptr array = allocate(sizeof host);
    fill(array, first, step);
    return array;
}

static const float *fetch(CUdeviceptr array) {
    CU(cuMemcpyDtoHAsync(host, array, sizeof host, stream));
    CU(cuStreamSynchronize(stream));
    return host;
}

static CUdeviceptr at(CUdeviceptr array, int element) {
    return array + sizeof(float) * (size_t)element;
}

static gt_status add(gt_kernel *vadd, CUdeviceptr a, CUdeviceptr b, CUdeviceptr c, int64_t n) {
    return gt_launch(vadd, n, (void *[]){&a, &b, &c}, stream);
}

/* The offsets are in elements. What lies around the output must stay as it was. */
static void add_at_offsets(gt_kernel *vadd, int n, int in_a, int in_b, int in_c) {
    const CUdeviceptr a = new_array(0, 1), b = new_array(0, 2), c = new_array(-1, 0);
    OK(add(vadd, at(a, in_a), at(b, in_b), at(c, GUARD + in_c), n));
    const float *got = fetch(c);
    for (int i = -GUARD - in_c; i < n + GUARD; i++)
        CHECK(*got++ == (float)(i < 0 || i >= n ? -1 : (i + in_a) + 2 * (i + in_b)));
    free_arrays();
}

static void alignment(char **words) {
    (void)words;
    gt_kernel *vadd = load("vadd", false);
    for (int offsets = 0; offsets < 64; offsets++)
        add_at_offsets(vadd, 4099, offsets % 4, offsets / 4 % 4, offsets / 16);
    const CUdeviceptr a = new_array(0, 1), c = new_array(0, 1);
    REFUSED(add(vadd, a + 2, a, c, 8), GT_INVALID_ARGUMENT, "'a' must be aligned to 4");
    REFUSED(add(vadd, a, 0, c, 8), GT_INVALID_ARGUMENT, "'b' is a NULL");
    gt_unload(vadd);
}

/* N A B C: one vadd at those offsets. It prints where the kernel came from. */
static void offsets(char **words) {
    int numbers[4];
    for (int i = 0; i < 4; i++)
        numbers[i] = (int)strtol(words[i], NULL, 10);
    gt_kernel *vadd = load("vadd", false);
    gt_answer answer = GT_ANSWER_INIT;
    add_at_offsets(vadd, numbers[0], numbers[1], numbers[2], numbers[3]);
    OK(gt_kernel_query(vadd, (int64_t[]){numbers[0], 1, 1}, &answer));
    printf("%s from %s, grid %u\n", gt_match_name(answer.match), answer.source_device,
           answer.grid[0]);
    gt_unload(vadd);
}

static void aliasing(char **words) {
    (void)words;
    gt_kernel *vadd = load("vadd", false);
    const CUdeviceptr a = new_array(0, 1), b = new_array(5, 0);
    REFUSED(add(vadd, a, b, at(a, 1), 1000), GT_INVALID_ARGUMENT, "'a' and 'c' overlap");
    REFUSED(add(vadd, a, at(b, 999), b, 1000), GT_INVALID_ARGUMENT, "'b' and 'c' overlap");
    OK(add(vadd, a, b, a, 1000));
    OK(add(vadd, a, at(a, 1), at(a, 1000), 999)); /* inputs may overlap, and arrays may touch */
    const float *got = fetch(a);
    for (int i = 0; i < 2100; i++)
        CHECK(got[i] == (float)(i < 1000 ? i + 5 : i < 1999 ? 2 * (i - 1000) + 11 : i));
    gt_unload(vadd);
}

/* N...: x += 1 at each. */
static void bounds(char **words) {
    gt_kernel *increment = load("increment", false);
    const CUdeviceptr array = new_array(0, 1);
    for (; *words; words++) {
        const int n = (int)strtol(*words, NULL, 10);
        CUdeviceptr x = at(array, GUARD);
        fill(array, 0, 1);
        OK(gt_launch(increment, n, (void *[]){&x}, stream));
        const float *got = fetch(array);
        for (int i = 0; i < CAPACITY; i++)
            CHECK(got[i] == (float)(i + (i >= GUARD && i < GUARD + n)));
    }
    gt_unload(increment);
}

static void saxpy(char **words) {
    (void)words;
    gt_kernel *kernel = load("saxpy", false);
    CUdeviceptr x = new_array(1, 0), y = new_array(3, 0);
    OK(gt_launch(kernel, CAPACITY, (void *[]){&(float){2}, &x, &y}, stream));
    const float *got = fetch(y);
    for (int i = 0; i < CAPACITY; i++)
        CHECK(got[i] == 5);
    REFUSED(gt_launch(kernel, 1, (void *[]){NULL, &x, &y}, stream), GT_INVALID_ARGUMENT, "'alpha'");
    gt_unload(kernel);
}

/* Each launch reads what the one before it wrote, with no wait between them. */
static void chain(char **words) {
    (void)words;
    gt_kernel *vadd = load("vadd", true);
    const CUdeviceptr sums[] = {new_array(0, 1), new_array(-1, 0)}, one = new_array(1, 0);
    for (int i = 0; i < 50; i++)
        OK(add(vadd, sums[i % 2], one, sums[1 - i % 2], CAPACITY));
    const float *got = fetch(sums[0]);
    for (int i = 0; i < CAPACITY; i++)
        CHECK(got[i] == (float)(i + 50));
    gt_unload(vadd);
}

static gt_status sum_on(gt_kernel *sum, CUdeviceptr x, CUdeviceptr s, int64_t n, CUstream on) {
    return gt_launch(sum, n, (void *[]){&x, &s}, on);
}

/* Prints the bits of a sum that rounds, twice. */
static void sum_bits(char **words) {
    (void)words;
    gt_kernel *sum = load("sum", false);
    const CUdeviceptr x = new_array(-1999.9F, 0.1F), s = new_array(0, 0);
    OK(sum_on(sum, x, s, CAPACITY, stream));
    OK(sum_on(sum, x, at(s, 1), CAPACITY, stream));
    const float *got = fetch(s);
    CHECK(got[0] != 0);
    printf("%a\n%a\n", got[0], got[1]);
    gt_unload(sum);
}

static void sum_sizes(char **words) {
    (void)words;
    gt_kernel *sum = load("sum", false);
    const CUdeviceptr x = new_array(1, 0), s = new_array(-1, 0);
    const int sizes[] = {0, 1, 7, 4096, CAPACITY - 1, 0};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        OK(sum_on(sum, i ? at(x, 1) : 0, s, sizes[i], stream));
        CHECK(fetch(s)[0] == (float)sizes[i] && host[1] == -1);
    }
    REFUSED(sum_on(sum, x, at(x, 3), 8, stream), GT_INVALID_ARGUMENT, "overlap");
    gt_unload(sum);
}

static void sum_streams(char **words) {
    (void)words;
    enum { STREAMS = 4, LAUNCHES = 40 };
    gt_kernel *sum = load("sum", false);
    const CUdeviceptr x = new_array(1, 0), s = new_array(-1, 0);
    CUstream streams[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        CU(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
    for (int i = 0; i < LAUNCHES; i++)
        OK(sum_on(sum, x, at(s, i), 9000 - 100 * i, streams[i % STREAMS]));
    for (int i = 0; i < STREAMS; i++)
        CU(cuStreamSynchronize(streams[i]));
    fetch(s);
    for (int i = 0; i < LAUNCHES; i++)
        CHECK(host[i] == (float)(9000 - 100 * i));
    gt_unload(sum);
}

static void sum_workspace(char **words) {
    (void)words;
    gt_kernel *sum = load("sum", false);
    CUdeviceptr x = new_array(1, 0), s = new_array(-1, 0), workspace = 0;
    const size_t bytes = gt_workspace_bytes(sum);
    gt_launch_options options = {.struct_size = sizeof options, .size = {CAPACITY - 1, 1, 1}};
    options.stream = stream;
    workspace = allocate(bytes + sizeof host);
    CU(cuMemsetD8Async(workspace, 0, bytes, stream));
    fill(workspace + bytes, -1, 0);
    memcpy(&options.workspace, &workspace, sizeof workspace);
    options.workspace_bytes = bytes - 1;
    REFUSED(gt_launch_ex(sum, &options, (void *[]){&x, &s}), GT_INVALID_ARGUMENT, "must have");
    options.workspace_bytes++;
    for (int i = 0; i < 2; i++, options.size[0]++) {
        OK(gt_launch_ex(sum, &options, (void *[]){&x, &s}));
        CHECK(fetch(s)[0] == (float)options.size[0]);
    }
    CHECK(fetch(workspace + bytes)[0] == -1);
    gt_unload(sum);
}

static void check_weigh_arguments(const gt_kernel *weigh) {
    gt_argument argument = GT_ARGUMENT_INIT;
    const int64_t size[] = {1024, 1, 1};
    CHECK(strcmp(gt_kernel_kind(weigh), "own") == 0 && gt_workspace_bytes(weigh) == 0);
    CHECK(gt_argument_count(weigh) == 2);
    OK(gt_argument_info(weigh, 1, size, &argument));
    CHECK(!strcmp(argument.name, "x") && !strcmp(argument.role, "input"));
    CHECK(!strcmp(argument.type, "f32") && argument.count == 1024);
    REFUSED(gt_argument_info(weigh, 2, size, &argument), GT_INVALID_ARGUMENT, "no argument 2");
    gt_type type = GT_TYPE_INIT;
    unsigned char value[16];
    OK(gt_type_info("float8_e4m3fn", &type));
    CHECK(!strcmp(type.name, "e4m3") && !strcmp(type.kind, "float") && type.bytes == 1);
    REFUSED(gt_type_info("f33", &type), GT_INVALID_ARGUMENT, "unknown type 'f33'");
    REFUSED(gt_type_encode("f32", 1, 2, value), GT_INVALID_ARGUMENT, "f32 cannot hold 1+2i");
    REFUSED(gt_type_encode("u64", -1, 0, value), GT_INVALID_ARGUMENT, "u64 cannot hold -1");
}

static void own(char **words) {
    (void)words;
    gt_kernel *weigh = load("weigh", false);
    CUdeviceptr x = new_array(0, 1), y = new_array(-1, 0), odd = at(x, 1);
    void *args[] = {&y, &x};
    const float weights[5] = {2, 3, 4, 5};
    check_weigh_arguments(weigh);
    REFUSED(gt_set_constant(weigh, "weights", weights, 12), GT_INVALID_ARGUMENT, "needs 16 bytes");
    REFUSED(gt_set_constant(weigh, "weights", weights, 20), GT_INVALID_ARGUMENT, "holds 16 bytes");
    REFUSED(gt_set_constant(weigh, "x", weights, 16), GT_INVALID_ARGUMENT, "no constant 'x'");
    REFUSED(gt_launch(weigh, 1024, args, stream), GT_INVALID_ARGUMENT, "constant 'weights'");
    OK(gt_set_constant(weigh, "weights", weights, 16));
    REFUSED(gt_launch(weigh, 2048, args, stream), GT_UNVERIFIED, "not verified at size");
    REFUSED(gt_launch(weigh, 1024, (void *[]){&y, &odd}, stream), GT_UNVERIFIED, "aligned to 16");
    REFUSED(gt_launch(weigh, 1024, (void *[]){&x, &x}, stream), GT_INVALID_ARGUMENT, "overlap");
    OK(gt_launch(weigh, 1024, args, stream));
    const float *got = fetch(y);
    for (int i = 0; i < 2048; i++)
        CHECK(got[i] == (i < 1024 ? weights[i % 4] * (float)i : -1));
    gt_unload(weigh);
}

struct call {
    gt_kernel *vadd;
    CUdeviceptr a, c;
};

static void *add_in_thread(void *context) {
    const struct call *call = context;
    OK(add(call->vadd, call->a, call->a, call->c, 100));
    CUcontext current = NULL;
    CU(cuCtxGetCurrent(&current));
    CHECK(!current);
    return NULL;
}

static void new_thread(char **words) {
    (void)words;
    struct call call = {.vadd = load("vadd", false)};
    call.a = new_array(0, 1);
    call.c = new_array(-1, 0);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, add_in_thread, &call) == 0);
    pthread_join(thread, NULL);
    CHECK(fetch(call.c)[99] == 198);
    gt_unload(call.vadd);
}

/* For the stand-in, whose GPUs share their memory. */
static void second_gpu(char **words) {
    (void)words;
    gt_options options = GT_OPTIONS_INIT;
    gt_kernel *first = load("vadd", false), *second = NULL;
    CUdevice current = -1;
    options.device = "1";
    OK(try_load("vadd", &options, &second));
    CHECK(gt_kernel_device(first) == 0 && gt_kernel_device(second) == 1);
    add_at_offsets(second, 100, 0, 0, 0);
    gt_unload(second);
    CU(cuCtxGetDevice(&current));
    CHECK(current == 0);
    gt_unload(first);
}

/* NAME: prints how loading it ends. */
static void load_status(char **words) {
    gt_kernel *kernel = NULL;
    const gt_status status = try_load(words[0], NULL, &kernel);
    CHECK((status == GT_OK) == (kernel != NULL));
    printf("status %d: %s\n", status, gt_last_error());
    gt_unload(kernel);
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scenario scenarios[] = {
        {"alignment", alignment},
        {"offsets", offsets},
        {"aliasing", aliasing},
        {"bounds", bounds},
        {"saxpy", saxpy},
        {"chain", chain},
        {"sum_bits", sum_bits},
        {"sum_sizes", sum_sizes},
        {"sum_streams", sum_streams},
        {"sum_workspace", sum_workspace},
        {"own", own},
        {"new_thread", new_thread},
        {"second_gpu", second_gpu},
        {"load", load_status},
    };
    const int code = run_scenario(scenarios, COUNT(scenarios), argv);
    free_arrays();
    return code;
}
