//@if uses_exp2
__device__ __forceinline__ float quick_exp2f(float x) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

// The hardware's own exponential. Its relative error is below (2 + |x|) * 2^-23.
__device__ __forceinline__ float gt_expf(float x) {
    return quick_exp2f(x * 1.44269504f);
}

//@end
//@if fast_math
// One fit of log2(1 - erf(x)) / x for all x, in half the instructions of erff's two. It is within
// 5e-7 of erf. Near zero that would be a large share, so there it is the series.
__device__ __forceinline__ float gt_erff(float x) {
    const float a = fminf(fabsf(x), 4.0f);
    float fit = fmaf(1.42082779e-4f, a, -3.66448298e-3f);
    fit = fmaf(fmaf(fit, a, 3.08965549e-2f), a, -0.149699716f);
    fit = fmaf(fmaf(fit, a, -0.91816538f), a, -1.62792508f);
    return fabsf(x) >= 0.125f ? copysignf(1.0f - quick_exp2f(fit * a), x)
                              : x * fmaf(-0.3746f * x, x, 1.12837917f);
}

//@end
//@if divides
// CUDA's division branches for every quotient, and inverts the divisor each time. With haste, that
// work is done once for a divisor that a row shares, and a whole vector is worked out again in the
// rare case of doubt. The bits are the same either way.
struct Haste {
    bool allowed;
    float sum; // of an element's quotients, of which a doubtful one is NaN
};

template <int WIDTH> __device__ __forceinline__ bool in_doubt(const float (&sums)[WIDTH]) {
    bool doubt = false;
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane += 2) // one comparison sees two
        doubt |= (sums[lane] != sums[lane]) | (sums[lane + 1] != sums[lane + 1]);
    return doubt;
}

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
    //@if fast_math
    return a * (1 / b.value);
    //@else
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
    const float scaled = a * (suits ? copysignf(SCALE, b.value) : NAN);
    const float rough = scaled * reciprocal;
    const float quotient = fmaf(fmaf(divisor, rough, -scaled), -reciprocal, rough);
    b.haste.sum += quotient;
    return quotient;
    //@end
}

//@end
