/* An application that was built against the first release's header, for formats.sh. It calls every
 * function of that header. It must keep working as it is, so add nothing newer to it. */
#include "formats/gridtune-1.h" /* its include guard keeps today's header out */

#include <cuda.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

/* A struct with other data after it, which a library whose struct is longer must leave alone. */
#define FENCED(type, name)                                                                         \
    struct {                                                                                       \
        type value;                                                                                \
        const char *fence[4];                                                                      \
    }(name) = {{.struct_size = sizeof(type)}, {fence, fence, fence, fence}}
#define INTACT(name) CHECK((name).fence[0] == fence && (name).fence[3] == fence)

static const char fence[] = "T=no such type";

static void print_answer(const gt_answer *a) {
    printf("%s %s from %s, verified %d, replayed %d, %s, grid %u %u %u, block %u %u %u, shared %u, "
           "tuned at %lld %lld",
           gt_match_name(a->match), gt_match_name(a->size_match), a->source_device, a->verified,
           a->replayed, a->config, a->grid[0], a->grid[1], a->grid[2], a->block[0], a->block[1],
           a->block[2], a->shared, (long long)a->tuned_size[0], (long long)a->tuned_size[1]);
    if (a->size_match == GT_MATCH_EXACT)
        printf(", %.4g us, loss %.4f", a->time_us, a->loss);
    printf("\n");
}

/* Each line of stdin is NAME NX NY MODE DEVICE, perhaps with a colon and more. It prints that much,
 * and then the answer. A device such as sm_89 is one that is not in the database. */
static void answers(char **words) {
    (void)words;
    gt_db *db = NULL;
    OK(gt_open(NULL, &db));
    for (char line[1024], name[64], nx[32], ny[32], mode[32], device[64];
         fgets(line, sizeof line, stdin);) {
        FENCED(gt_options, options);
        FENCED(gt_answer, answer);
        CHECK(sscanf(line, "%63s %31s %31s %31s %63[^:\n]", name, nx, ny, mode, device) == 5);
        const int64_t size[3] = {strtoll(nx, NULL, 10), strtoll(ny, NULL, 10), 1};
        options.value.device = device;
        options.value.warm = strstr(mode, "warm") != NULL;
        options.value.chained = strstr(mode, "chained") != NULL;
        if (strncmp(device, "sm_", 3) == 0) {
            options.value.arch = (int)strtol(device + 3, NULL, 10);
            options.value.sm_count = 58;
            options.value.peak_gbps = 300;
        }
        const gt_status status = gt_query_3d(db, name, size, &options.value, &answer.value);
        printf("%s %s %s %s %s: ", name, nx, ny, mode, device);
        if (status == GT_OK)
            print_answer(&answer.value);
        else
            printf("status %d\n", status);
        INTACT(answer);
    }
    gt_close(db);
}

enum { N = 5003 };
static float host[N];
static CUdeviceptr x, y;

static gt_kernel *load(gt_db *db, const char *name, int chained) {
    FENCED(gt_options, options);
    gt_kernel *kernel = NULL;
    options.value.chained = chained;
    OK(gt_load(db, name, &options.value, &kernel));
    CHECK(gt_kernel_device(kernel) == 0);
    for (int i = 0; i < N; i++)
        host[i] = (float)i;
    CU(cuMemcpyHtoDAsync(x, host, sizeof host, NULL));
    CU(cuMemsetD8Async(y, 0, sizeof host, NULL));
    CU(cuStreamSynchronize(NULL));
    return kernel;
}

static const float *fetch(void) {
    CU(cuMemcpyDtoHAsync(host, y, sizeof host, NULL));
    CU(cuStreamSynchronize(NULL));
    return host;
}

static void add(gt_db *db, int chained) {
    gt_kernel *vadd = load(db, "vadd", chained);
    CHECK(strcmp(gt_kernel_kind(vadd), "map") == 0);
    for (int n = 0, offset = 0; n + 2 < N; n = 4 * n + 1, offset = (offset + 1) % 3) {
        CUdeviceptr shifted = x + sizeof(float) * (size_t)offset;
        OK(gt_launch(vadd, n, (void *[]){&x, &shifted, &y}, NULL));
        fetch();
        for (int i = 0; i < N; i++)
            CHECK(host[i] == (float)(i < n ? 2 * i + offset : 0));
    }
    OK(gt_launch(vadd, N, (void *[]){&x, &x, &y}, NULL));
    OK(gt_launch(vadd, N, (void *[]){&x, &y, &y}, NULL));
    CHECK(fetch()[N - 1] == 3 * (N - 1));
    CHECK(gt_launch(vadd, 8, (void *[]){&x, &y, &(CUdeviceptr){y + 4}}, NULL) ==
          GT_INVALID_ARGUMENT);
    gt_unload(vadd);
}

static void scale(gt_db *db) {
    gt_kernel *saxpy = load(db, "saxpy", 0);
    for (int i = 0; i < 2; i++)
        OK(gt_launch(saxpy, N, (void *[]){&(float){1.5F}, &x, &y}, NULL));
    fetch();
    for (int i = 0; i < N; i++)
        CHECK(host[i] == (float)(3 * i));
    gt_unload(saxpy);
}

static void reduce(gt_db *db) {
    gt_kernel *sum = load(db, "sum", 0);
    FENCED(gt_launch_options, options);
    CUdeviceptr workspace = 0;
    CHECK(strcmp(gt_kernel_kind(sum), "reduce") == 0);
    OK(gt_launch(sum, N, (void *[]){&x, &y}, NULL));
    CHECK(2 * fetch()[0] == N * (N - 1) && host[1] == 0);
    OK(gt_launch(sum, 0, (void *[]){&x, &y}, NULL));
    CHECK(fetch()[0] == 0);
    options.value.workspace_bytes = gt_workspace_bytes(sum);
    CU(cuMemAlloc(&workspace, options.value.workspace_bytes));
    CU(cuMemsetD8Async(workspace, 0, options.value.workspace_bytes, NULL));
    memcpy(&options.value.workspace, &workspace, sizeof workspace);
    memcpy(options.value.size, (int64_t[]){10, 10, 10}, sizeof options.value.size);
    OK(gt_launch_ex(sum, &options.value, (void *[]){&x, &y}));
    CHECK(fetch()[0] == 499500);
    CU(cuMemFree(workspace));
    gt_unload(sum);
}

static void weigh(gt_db *db) {
    gt_kernel *kernel = load(db, "weigh", 0);
    const float weights[] = {2, 3, 4, 5};
    const int64_t size[] = {1024, 1, 1};
    FENCED(gt_argument, argument);
    FENCED(gt_answer, answer);
    CHECK(strcmp(gt_kernel_kind(kernel), "own") == 0 && gt_argument_count(kernel) == 2);
    OK(gt_argument_info(kernel, 0, size, &argument.value));
    CHECK(strcmp(argument.value.role, "output") == 0 && argument.value.count == 1024);
    OK(gt_kernel_query(kernel, size, &answer.value));
    CHECK(gt_config_int(&answer.value, "BLOCK", 0) == 128 && answer.value.verified);
    INTACT(argument);
    INTACT(answer);
    CHECK(gt_launch(kernel, 1024, (void *[]){&y, &x}, NULL) == GT_INVALID_ARGUMENT);
    OK(gt_set_constant(kernel, "weights", weights, sizeof weights));
    CHECK(gt_launch(kernel, 2048, (void *[]){&y, &x}, NULL) == GT_UNVERIFIED);
    CHECK(gt_launch(kernel, 1024, (void *[]){&y, &(CUdeviceptr){x + 4}}, NULL) == GT_UNVERIFIED);
    OK(gt_launch(kernel, 1024, (void *[]){&y, &x}, NULL));
    fetch();
    for (int i = 0; i < N; i++)
        CHECK(host[i] == (i < 1024 ? weights[i % 4] * (float)i : 0));
    gt_unload(kernel);
}

/* The kernels are those of tests/gpu/apps/kernels.sh. */
static void launches(char **words) {
    (void)words;
    gt_db *db = NULL;
    gt_answer answer = GT_ANSWER_INIT;
    CUcontext context = NULL;
    CU(cuInit(0));
    CU(cuDevicePrimaryCtxRetain(&context, 0));
    CU(cuCtxSetCurrent(context));
    CU(cuMemAlloc(&x, sizeof host));
    CU(cuMemAlloc(&y, sizeof host));
    OK(gt_open(NULL, &db));
    OK(gt_query(db, "vadd", N, NULL, &answer));
    CHECK(gt_config_real(&answer, "block_size", 0) == 64 && *gt_version());
    CHECK(strcmp(gt_config_text(&answer, "loop", ""), "one_shot") == 0);
    add(db, 0);
    add(db, 1);
    scale(db);
    reduce(db);
    weigh(db);
    gt_close(db);
    CU(cuMemFree(x));
    CU(cuMemFree(y));
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scenario scenarios[] = {{"answers", answers}, {"launches", launches}};
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
