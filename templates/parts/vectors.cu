// The widest load or store, in bytes. A wider vector takes several.
#if __CUDA_ARCH__ >= 1000
constexpr int WIDEST = 32;
#else
constexpr int WIDEST = 16;
#endif

// WIDTH elements that move together: Vec<float, 4> is a float4.
template <typename T, int WIDTH>
struct alignas(sizeof(T) * WIDTH < WIDEST ? sizeof(T) * WIDTH : WIDEST) Vec {
    T lane[WIDTH];
};

//@if packed
// Elements of one or two bytes stay packed in 32-bit registers until they are used.
template <typename T, int WIDTH> struct alignas(Vec<T, WIDTH>) Packed {
    static constexpr int PER_WORD = 4 / sizeof(T), BITS = 8 * sizeof(T);
    unsigned word[WIDTH / PER_WORD];

    __device__ T get(int lane) const {
        const unsigned bits = word[lane / PER_WORD] >> (lane % PER_WORD * BITS);
        T element;
        memcpy(&element, &bits, sizeof(T));
        return element;
    }
    //@if fp8

    __device__ float widen(int lane) const { return T::widen(word[lane / 4], lane % 4); }
    //@end
};

// Packs the results for one vector: floats are rounded in pairs, and integers cut to size.
template <typename T, int WIDTH> __device__ Packed<T, WIDTH> pack(const Vec<float, WIDTH> &from) {
    Packed<T, WIDTH> to;
    //@if fp8
#pragma unroll
    for (int w = 0; w < WIDTH * (int)sizeof(T) / 4; w++)
        to.word[w] = round_word<T>(from.lane + w * 4 / sizeof(T));
        //@else
#pragma unroll
    for (int w = 0; w < WIDTH / 2; w++)
        to.word[w] = T::round2(from.lane[2 * w], from.lane[2 * w + 1]);
    //@end
    return to;
}

template <typename T, int WIDTH> __device__ Packed<T, WIDTH> pack(const Vec<T, WIDTH> &from) {
    Packed<T, WIDTH> to;
    memcpy(&to, &from, sizeof to);
    return to;
}

//@end
//@if fp8
// Two 8-bit floats fill no word.
template <typename T> __device__ Vec<T, 2> pack_pair(const Vec<float, 2> &from) {
    const unsigned pair = T::round2(from.lane[0], from.lane[1]);
    Vec<T, 2> to;
    memcpy(&to, &pair, sizeof to);
    return to;
}

//@end
template <typename V> __device__ bool is_aligned(const V *pointer) {
    return (unsigned)(size_t)pointer % alignof(V) == 0;
}

// How many elements come before the next 128-byte line, where warps read and write best.
template <typename T> __device__ int before_next_line(const T *pointer) {
    return (0u - (unsigned)(size_t)pointer) % 128 / sizeof(T);
}
