// Calls that lack something with which their kernel was verified: its strides, or its constant.
#include "both.h"

alignas(256) static float input[1024], output[1024];

static void strides() {
    float *x = input, *y = output;
    void *args[] = {&x, &y};
    const int64_t shape[] = {2, 8}, padded[] = {10, 1};
    gt_kernel *kernel = load("padded");
    gt_launch_options options = GT_LAUNCH_OPTIONS_INIT;
    options.size[0] = 2, options.size[1] = 8, options.size[2] = 1;
    x[8] = 5;
    REQUIRE(gt_launch_ex(kernel, &options, args) == GT_INVALID_ARGUMENT);
    REQUIRE(strstr(gt_last_error(), "`strides`"));
    REQUIRE(gridtune::padded::launch(x, y, 2, 8) == cudaErrorInvalidValue);
    REQUIRE(y[8] == 0 && y[10] == 0);

    const gt_array arrays[] = {{x, "f32", 2, shape, nullptr}, {y, "f32", 2, shape, padded}};
    REQUIRE(!gt_launch_arrays(kernel, arrays, 2, nullptr) && y[8] == 0 && y[10] == 5);
    REQUIRE(!gridtune::padded::launch_strided(x, nullptr, y, nullptr, 2, 8) && y[8] == 5);
}

static void constant_on_each_gpu() {
    const float weights[5] = {3};
    input[0] = 2;
    REQUIRE(gridtune::weigh::set_weights(weights, 5) == cudaErrorInvalidValue);
    for (int gpu = 0; gpu < 2; gpu++) {
        output[0] = 0;
        REQUIRE(!cudaSetDevice(gpu));
        REQUIRE(gridtune::weigh::launch(output, input, 1024) == cudaErrorInvalidValue);
        REQUIRE(!gridtune::weigh::set_weights(weights, 4));
        REQUIRE(!gridtune::weigh::launch(output, input, 1024) && output[0] == 6);
    }
}

int main() {
    start("both");
    strides();
    constant_on_each_gpu();
}
