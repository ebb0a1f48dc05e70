/* Launches the bundled example with_main as an application does, for nvcc.sh. */
#include <cuda.h>

#include "../client.h"

#define CU(call) CHECK((call) == CUDA_SUCCESS)

int main(void) {
    enum { POINTS = 1003, TERMS = 16 };
    static float values[POINTS];
    const float terms[TERMS] = {[TERMS - 3] = 1, 2, 3};
    int n = POINTS;
    gt_db *db = NULL;
    gt_kernel *kernel = NULL;
    CUdeviceptr x = 0, y = 0;
    OK(gt_open(NULL, &db));
    OK(gt_load(db, "with_main", NULL, &kernel));
    CU(cuMemAlloc(&x, sizeof values));
    CU(cuMemAlloc(&y, sizeof values));
    for (int i = 0; i < n; i++)
        values[i] = (float)i;
    CU(cuMemcpyHtoDAsync(x, values, sizeof values, NULL));
    OK(gt_set_constant(kernel, "coefficients", terms, sizeof terms));
    OK(gt_launch(kernel, n, (void *[]){&y, &x, &n}, NULL));
    CU(cuMemcpyDtoHAsync(values, y, sizeof values, NULL));
    CU(cuStreamSynchronize(NULL));
    for (int i = 0; i < n; i++)
        CHECK(values[i] == (float)(i * i + 2 * i + 3));
    CU(cuMemFree(x));
    CU(cuMemFree(y));
    gt_unload(kernel);
    gt_close(db);
    return 0;
}
