// A second file with the same headers as header.cu. It leaves most of them unused.
#include "chained.cuh"
#include "convolution.cuh"
#include "halves.cuh"
#include "sum.cuh"
#include "transpose.cuh"
#include "vadd.cuh"
#include "weigh.cuh"

cudaError_t add_in_second_file(const float *a, const float *b, float *c, int n) {
    return gridtune::vadd::launch(a, b, c, n);
}
