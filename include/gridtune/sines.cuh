// CUDA's sinf and cosf, with the same bits in a third of the code.
#pragma once

namespace gt {

// From here on they reduce the angle in a long loop, of which every call would have a copy.
constexpr float HUGE_ANGLE = 105615.0f;

static __device__ __noinline__ float of_huge_angle(float x, bool is_cosine) {
    return is_cosine ? cosf(x) : sinf(x);
}

__device__ __forceinline__ float gt_sinf(float x) {
    return fabsf(x) >= HUGE_ANGLE ? of_huge_angle(x, false) : sinf(x);
}

__device__ __forceinline__ float gt_cosf(float x) {
    return fabsf(x) >= HUGE_ANGLE ? of_huge_angle(x, true) : cosf(x);
}

} // namespace gt
