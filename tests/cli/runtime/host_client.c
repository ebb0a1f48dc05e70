/* What libgridtune must leave as it is in the program that uses it, for host.sh. */
#include <cuda.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

static CUcontext current_context(void) {
    CUcontext context = NULL;
    CU(cuCtxGetCurrent(&context));
    return context;
}

/* [start]: it is linked to the driver, and starts that only if it is told to. */
static void query(char **words) {
    gt_db *db = NULL;
    gt_answer answer = GT_ANSWER_INIT;
    if (words[0])
        CU(cuInit(0));
    OK(gt_open(NULL, &db));
    OK(gt_query(db, "vadd", 4096, NULL, &answer));
    printf("%s from %s\n", gt_match_name(answer.match), answer.source_device);
    gt_close(db);
}

/* Each call, whether it succeeds or not. The stand-in's device memory is the host's. */
static void use_kernels(CUcontext mine, const char *device) {
    static _Alignas(16) float x[1024], y[1024];
    const float weights[] = {2, 2, 2, 2};
    void *args[] = {&(float *){y}, &(float *){x}};
    gt_options options = GT_OPTIONS_INIT;
    gt_kernel *weigh = NULL, *sum = NULL;
    gt_db *db = NULL;
    options.device = device;
    x[0] = 0, x[1] = 3;
    OK(gt_open(NULL, &db));
#define LEAVES_CONTEXT(call, status) CHECK((call) == (status) && current_context() == mine)
    LEAVES_CONTEXT(gt_load(db, "missing", &options, &sum), GT_NOT_FOUND);
    LEAVES_CONTEXT(gt_load(db, "sum", &options, &sum), GT_OK);
    LEAVES_CONTEXT(gt_load(db, "weigh", &options, &weigh), GT_OK);
    LEAVES_CONTEXT(gt_set_constant(weigh, "weights", x, sizeof x), GT_INVALID_ARGUMENT);
    LEAVES_CONTEXT(gt_set_constant(weigh, "weights", weights, sizeof weights), GT_OK);
    LEAVES_CONTEXT(gt_launch(weigh, 1024, args, NULL), GT_OK);
    LEAVES_CONTEXT(gt_launch(sum, 1024, args, NULL), GT_OK);
    const gt_launch_options cramped = {sizeof cramped, {8, 1, 1}, .workspace = y};
    LEAVES_CONTEXT(gt_launch_ex(sum, &cramped, args), GT_INVALID_ARGUMENT);
    gt_unload(weigh);
    gt_unload(sum);
    gt_close(db);
    CHECK(x[0] == 6 && current_context() == mine);
}

static void contexts(char **words) {
    (void)words;
    CUcontext first = NULL;
    CU(cuInit(0)); /* or its first load would give it a context */
    use_kernels(NULL, NULL);
    use_kernels(NULL, "1");
    CU(cuDevicePrimaryCtxRetain(&first, 0));
    CU(cuCtxSetCurrent(first));
    use_kernels(first, NULL);
    use_kernels(first, "1");
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scenario scenarios[] = {{"query", query}, {"contexts", contexts}};
    return run_scenario(scenarios, COUNT(scenarios), argv);
}
