//@note The ways to combine two terms. A script's own are in array_element.cu.
//@if uses_sum
template <typename T> struct Sum {
    static __device__ T identity() { return 0; }
    static __device__ T combine(T a, T b) { return a + b; }
};

//@end
//@if uses_product
template <typename T> struct Product {
    static __device__ T identity() { return 1; }
    static __device__ T combine(T a, T b) { return a * b; }
};

//@end
//@if uses_order
template <typename T> __device__ T highest() {
    if constexpr (T(1) / 2 > 0)
        return INFINITY;
    else
        return T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < 0)));
}

// A NaN beats every number, so it spreads.
template <typename T> struct Max {
    static __device__ T identity() { return T(1) / 2 > 0 || T(-1) < 0 ? -highest<T>() - 1 : 0; }
    static __device__ bool beats(T a, T b) { return !(a <= b) && b == b; }
    static __device__ T combine(T a, T b) { return beats(b, a) ? b : a; }
};

template <typename T> struct Min {
    static __device__ T identity() { return highest<T>(); }
    static __device__ bool beats(T a, T b) { return !(a >= b) && b == b; }
    static __device__ T combine(T a, T b) { return beats(b, a) ? b : a; }
};

//@if !naive
#if __CUDA_ARCH__ >= 800
template <> __device__ inline float Max<float>::combine(float a, float b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

template <> __device__ inline float Min<float>::combine(float a, float b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#endif

//@end
//@end
