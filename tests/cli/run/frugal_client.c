/* Launches lua/examples/frugal.lua for an objective, checks the result and prints the config. */
#include <cuda.h>

#include "../client.h"

enum { N = 100003 };

int main(int argc, char **argv) {
    static float x[N], y[N];
    gt_options options = GT_OPTIONS_INIT;
    gt_answer answer = GT_ANSWER_INIT;
    gt_db *db = NULL;
    gt_kernel *kernel = NULL;
    CUdeviceptr in = 0, out = 0;
    CHECK(argc == 3);
    options.objective = *argv[1] ? argv[1] : NULL;
    OK(gt_open(NULL, &db));
    OK(gt_load(db, "frugal", &options, &kernel));
    for (int i = 0; i < N; i++)
        x[i] = (float)(i % 7);
    CHECK(!cuMemAlloc(&in, sizeof x) && !cuMemAlloc(&out, sizeof y));
    CHECK(!cuMemcpyHtoDAsync(in, x, sizeof x, NULL));
    OK(gt_launch(kernel, N, (void *[]){&in, &out}, NULL));
    CHECK(!cuMemcpyDtoHAsync(y, out, sizeof y, NULL) && !cuStreamSynchronize(NULL));
    for (int i = 0; i < N; i++)
        CHECK(y[i] == 1 + x[i] * (2 + x[i] * (3 + x[i])));
    OK(gt_query(db, "frugal", strtoll(argv[2], NULL, 10), &options, &answer));
    CHECK(answer.verified);
    puts(answer.config);
    options.objective = "speed";
    REFUSED(gt_query(db, "frugal", N, &options, &answer), GT_NOT_FOUND, "objective 'speed'");
    CHECK(!cuMemFree(in) && !cuMemFree(out));
    gt_unload(kernel);
    gt_close(db);
    return 0;
}
