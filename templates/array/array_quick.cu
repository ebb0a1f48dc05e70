//@if uses_expf
__device__ __forceinline__ float quick_exp2f(float x) {
    float power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
    return power;
}

// The hardware's own exponential. Its relative error is below (2 + |x|) * 2^-23.
__device__ __forceinline__ float quick_expf(float x) {
    return quick_exp2f(x * 1.44269504f);
}

//@end
//@if uses_erff
// One fit of log2(1 - erf(x)) / x for all x, in half the instructions of erff's two. It is within
// 5e-7 of erf. Near zero that would be a large share, so there it is the series.
__device__ __forceinline__ float quick_erff(float x) {
    const float a = fminf(fabsf(x), 4.0f);
    const float fit =
        ((((1.42082779e-4f * a - 3.66448298e-3f) * a + 3.08965549e-2f) * a - 0.149699716f) * a -
         0.91816538f) *
            a -
        1.62792508f;
    return fabsf(x) >= 0.125f ? copysignf(1.0f - quick_exp2f(fit * a), x)
                              : x * (1.12837917f - 0.3746f * x * x);
}

//@end
//@if divides
// A quotient of floats is a product with a reciprocal, which a whole row may share. It is within
// two units in the last place.
template <typename T> struct Divisor {
    T value;
};

__device__ __forceinline__ Divisor<float> divisor(float value) {
    return {value};
}
__device__ constexpr Divisor<long long> divisor(long long value) {
    return {value};
}
template <typename T> __device__ constexpr T divisor(T value) {
    return value;
}

template <typename T, typename U> __device__ constexpr auto operator/(T a, Divisor<U> b) {
    return a / b.value;
}

__device__ __forceinline__ float operator/(float a, Divisor<float> b) {
    float reciprocal;
    asm("rcp.approx.f32 %0, %1;" : "=f"(reciprocal) : "f"(b.value));
    return a * reciprocal;
}

// One by an extent is corrected, so that the mean of equal values is that very value.
__device__ __forceinline__ float operator/(float a, Divisor<long long> b) {
    const float count = b.value, reciprocal = 1.0f / divisor(count), rough = a * reciprocal;
    const float finer = fmaf(fmaf(-rough, count, a), reciprocal, rough);
    return finer == finer ? finer : rough;
}

//@end
