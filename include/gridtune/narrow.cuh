// 16-bit floats are stored as bits and computed as float. round2 rounds two at once, which is one
// instruction, and a faster one than rounding one.
//@if f16
struct f16 {
    unsigned short bits;
    f16() = default;
    __device__ f16(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
    __device__ operator float() const {
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
        return x;
    }
    static __device__ unsigned round2(float low, float high) {
#if __CUDA_ARCH__ >= 800
        unsigned pair;
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
        return pair;
#else
        return f16(low).bits | (unsigned)f16(high).bits << 16;
#endif
    }
};

//@end
//@if bf16
struct bf16 {
    unsigned short bits;
    bf16() = default;
    __device__ bf16(float x) : bits((unsigned short)round2(x, 0)) {}
    __device__ operator float() const { return __uint_as_float((unsigned)bits << 16); }
    static __device__ unsigned round2(float low, float high) {
#if __CUDA_ARCH__ >= 800
        unsigned pair;
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
        return pair;
#else
        const auto to_nearest_even = [](float x) {
            const unsigned all = __float_as_uint(x);
            return x != x ? 0x7fffu : (all + 0x7fff + (all >> 16 & 1)) >> 16;
        };
        return to_nearest_even(low) | to_nearest_even(high) << 16;
#endif
    }
};

//@end
//@if fp8
//@include fp8.cuh

//@end
