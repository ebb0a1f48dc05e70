// nvcc vadd.c $(pkg-config --cflags --libs gridtune), after `gridtune run vadd.lua`
#include <cuda_runtime_api.h>
#include <gridtune.h>
#include <stdio.h>

enum { N = 1000003 };
static float x[N], y[N];

int main(void) {
    gt_db *db;
    gt_kernel *vadd;
    if (gt_open(NULL, &db) || gt_load(db, "vadd", NULL, &vadd))
        return fprintf(stderr, "%s\n", gt_last_error()), 1;

    void *a, *b, *c;
    if (cudaMalloc(&a, sizeof x) || cudaMalloc(&b, sizeof x) || cudaMalloc(&c, sizeof x))
        return fprintf(stderr, "%s\n", cudaGetErrorString(cudaGetLastError())), 1;
    for (int i = 0; i < N; i++)
        x[i] = (float)i, y[i] = 2 * x[i];
    cudaMemcpy(a, x, sizeof x, cudaMemcpyHostToDevice);
    cudaMemcpy(b, y, sizeof y, cudaMemcpyHostToDevice);

    if (gt_launch(vadd, N, (void *[]){&a, &b, &c}, NULL)) // the best variant for this GPU and N
        return fprintf(stderr, "%s\n", gt_last_error()), 1;

    int wrong = 0;
    cudaMemcpy(x, c, sizeof x, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++)
        wrong += x[i] != 3 * (float)i;
    printf("%d of %d sums are wrong\n", wrong, N);
    gt_unload(vadd);
    gt_close(db);
    return wrong != 0;
}
