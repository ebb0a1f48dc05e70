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
//@if uses_limits
// The limits of an integer type, and otherwise the infinities.
template <typename T> __device__ auto highest(int) -> decltype(T(T() % 2)) {
    return T(~0ull >> (64 - 8 * sizeof(T) + (T(-1) < 0)));
}
template <typename T> __device__ auto lowest(int) -> decltype(T(T() % 2)) {
    return T(-1) < 0 ? T(~highest<T>(0)) : T(0);
}
template <typename T> __device__ float highest(long) {
    return INFINITY;
}
template <typename T> __device__ float lowest(long) {
    return -INFINITY;
}

//@end
//@if uses_order
// A NaN beats every number, so it spreads. The terms had the type Given before they were widened.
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

//@if rounds
template <typename T> using Top = Max<T, T>;

//@end
//@if !naive
#if __CUDA_ARCH__ >= 800
template <> __device__ inline float Max<float, float>::combine(float a, float b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

template <> __device__ inline float Min<float, float>::combine(float a, float b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#endif

//@end
//@end
