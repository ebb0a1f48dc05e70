// 8-bit floats are stored as bits and computed as float. Rounding is to the nearest, with ties to
// even. All that is too large, even an infinity, becomes the largest finite value; NaN stays NaN.
// From sm_89 on the hardware converts two at once, and before that the software gives the same
// bits.
template <int FRACTION> struct fp8 {
    unsigned char bits;
    fp8() = default;
    __device__ fp8(float x) : bits((unsigned char)round2(x, 0)) {}
    __device__ operator float() const { return widen(bits, 0); }

    static __device__ unsigned round1(float x) {
        constexpr unsigned DROPPED = 23 - FRACTION, REBIAS = (128u - (1 << (6 - FRACTION))) << 23;
        constexpr unsigned COARSE = REBIAS + ((DROPPED + 1) << 23); // its last bit is one denormal
        const float size = fminf(fabsf(x), FRACTION == 3 ? 448.0f : 57344.0f);
        const unsigned all = __float_as_uint(size);
        const unsigned code =
            all < REBIAS + (1 << 23)
                ? __float_as_uint(size + __uint_as_float(COARSE)) - COARSE
                : (all - REBIAS + (1 << (DROPPED - 1)) - 1 + (all >> DROPPED & 1)) >> DROPPED;
        return x != x ? 0x7f : code | (__float_as_uint(x) >> 24 & 0x80);
    }

    static __device__ unsigned round2(float low, float high) {
#if __CUDA_ARCH__ >= 890
        unsigned short pair;
        if (FRACTION == 3)
            asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
        else
            asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
        return pair;
#else
        return round1(low) | round1(high) << 8;
#endif
    }

    static __device__ float from_f16(unsigned half) {
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)half));
        return x;
    }

    // One of the four in a word. Two neighbours share the first conversion.
    static __device__ float widen(unsigned word, int lane) {
        const unsigned code = word >> 8 * lane & 0xff;
        if (FRACTION == 2) // the upper half of an f16
            return from_f16(code << 8);
#if __CUDA_ARCH__ >= 890
        unsigned halves;
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;"
            : "=r"(halves)
            : "h"((unsigned short)(word >> lane / 2 * 16)));
        return from_f16(halves >> lane % 2 * 16);
#else
        const unsigned size = code & 0x7f;
        return from_f16(size == 0x7f ? 0x7fff : (code - size) << 8 | size << 7) * 256;
#endif
    }
};

using e4m3 = fp8<3>;
using e5m2 = fp8<2>;

// As many floats as fill a word, once they are rounded to 8 or 16 bits.
template <typename T> __device__ unsigned round_word(const float *from) {
    const unsigned low = T::round2(from[0], from[1]);
    return sizeof(T) == 1 ? low | T::round2(from[2], from[3]) << 16 : low;
}
