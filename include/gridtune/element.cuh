// What the code of an array script relies on, in its variants and its reference alike.
#pragma once

// A kernel names more than some scripts need.
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used

#include "types.cuh"

namespace gt {

__device__ __forceinline__ float infinity() {
    return __int_as_float(0x7f800000);
}
__device__ __forceinline__ float nan() {
    return __int_as_float(0x7fc00000);
}

__device__ __forceinline__ float quick_exp2f(float x) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

// The hardware's own exponential. Its relative error is below (2 + |x|) * 2^-23.
__device__ __forceinline__ float gt_expf(float x) {
    return quick_exp2f(x * 1.44269504f);
}

// One fit of log2(1 - erf(x)) / x for all x, in half the instructions of erff's two. It is within
// 5e-7 of erf. Near zero that would be a large share, so there it is the series.
__device__ __forceinline__ float gt_erff(float x) {
    const float a = fminf(fabsf(x), 4.0f);
    float fit = fmaf(1.42082779e-4f, a, -3.66448298e-3f);
    fit = fmaf(fmaf(fit, a, 3.08965549e-2f), a, -0.149699716f);
    fit = fmaf(fmaf(fit, a, -0.91816538f), a, -1.62792508f);
    const float far = copysignf(1.0f - quick_exp2f(fit * a), x);
    const float near = x * fmaf(-0.3746f * x, x, 1.12837917f);
    return fabsf(x) >= 0.125f ? far : near; // both are worked out, or each element would branch
}

// CUDA's division branches for every quotient, and inverts the divisor each time. With haste, that
// work is done once for a divisor that a row shares, and a whole vector is worked out again in the
// rare case of doubt. The bits are the same either way.
struct Haste {
    bool allowed;
    float sum; // of an element's quotients, of which a doubtful one is NaN
};

template <typename T> struct Shared {
    T value;
    Haste &haste;
};

template <typename T> __device__ __forceinline__ Shared<T> shared(T value, Haste &haste) {
    return {value, haste};
}

template <typename T, typename U> __device__ __forceinline__ auto operator/(T a, Shared<U> b) {
    return a / b.value;
}

__device__ __forceinline__ float operator/(float a, Shared<float> b) {
    if (!b.haste.allowed)
        return a / b.value;
    // One correction by the exact remainder rounds correctly (Markstein). Scaling keeps the
    // remainder from underflowing, and an overflow gives NaN. The correction cannot break a tie
    // between two denormals, which takes an even divisor that is no power of two.
    constexpr float SCALE = 0x1p64f;
    const float size = fabsf(b.value);
    const bool may_tie = (size / 2 == truncf(size / 2)) & (__float_as_uint(size) << 9 != 0);
    const bool suits = !may_tie & (size >= 0x1p-40f) & (size <= 0x1p40f);
    const float divisor = size * SCALE, guess = __fdividef(1, divisor);
    const float reciprocal = fmaf(fmaf(-divisor, guess, 1), guess, guess); // as CUDA rounds 1 / x
    const float scaled = a * (suits ? copysignf(SCALE, b.value) : nan());
    const float rough = scaled * reciprocal;
    const float quotient = fmaf(fmaf(divisor, rough, -scaled), -reciprocal, rough);
    b.haste.sum += quotient;
    return quotient;
}

// With fast_math, the reciprocal of a shared divisor is all that it takes.
template <typename T> struct Inverted { T value; };

template <typename T> __device__ __forceinline__ Inverted<T> shared(T value) {
    return {value};
}

template <typename T, typename U> __device__ __forceinline__ auto operator/(T a, Inverted<U> b) {
    return a / b.value;
}

__device__ __forceinline__ float operator/(float a, Inverted<float> b) {
    return a * (1 / b.value);
}

struct NoTotals {};

// A total has the type of its terms, with integers widened to 64 bits.
template <typename T> __device__ auto widened(T term, int) -> decltype(term + 0ll);
template <typename T> __device__ T widened(T term, long);
template <typename T> __device__ T &any();
template <typename T> __device__ auto ordered(T term, int) -> decltype(term <= term, char());
template <typename T> __device__ int ordered(T term, long);

// The ways to combine two terms, which had the type Given before they were widened to T.
template <typename T, typename Given> struct Sum {
    static __device__ T identity() { return 0; }
    static __device__ T combine(T a, T b) { return a + b; }
};

template <typename T, typename Given> struct Product {
    static __device__ T identity() { return 1; }
    static __device__ T combine(T a, T b) { return a * b; }
};

// The limits of an integer type, and otherwise the infinities.
template <typename T> __device__ auto highest(int) -> decltype(T(T() % 2)) {
    return T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < 0)));
}
template <typename T> __device__ auto lowest(int) -> decltype(T(T() % 2)) {
    return T(-1) < 0 ? T(~highest<T>(0)) : T(0);
}
template <typename T> __device__ float highest(long) {
    return infinity();
}
template <typename T> __device__ float lowest(long) {
    return -infinity();
}

// A NaN beats every number, so it spreads.
template <typename T, typename Given> struct Max {
    static __device__ T identity() { return lowest<Given>(0); }
    static __device__ bool beats(T a, T b) { return !(a <= b) && b == b; }
    static __device__ T combine(T a, T b) { return beats(b, a) ? b : a; }
};

template <typename T, typename Given> struct Min {
    static __device__ T identity() { return highest<Given>(0); }
    static __device__ bool beats(T a, T b) { return !(a >= b) && b == b; }
    static __device__ T combine(T a, T b) { return beats(b, a) ? b : a; }
};

} // namespace gt

// CUDA has no min or max of a 64-bit number and a 32-bit one, as in max(cols, 1).
__device__ inline long long min(long long a, int b) {
    return a < b ? a : b;
}
__device__ inline long long min(int a, long long b) {
    return a < b ? a : b;
}
__device__ inline long long max(long long a, int b) {
    return a > b ? a : b;
}
__device__ inline long long max(int a, long long b) {
    return a > b ? a : b;
}
