// How the kernels of an array script load and store.
#pragma once

#include "element.cuh"

namespace gt {

// The widest load or store, in bytes. A wider vector takes several.
#if __CUDA_ARCH__ >= 1000
constexpr int WIDEST = 32;
#else
constexpr int WIDEST = 16;
#endif

// How many blocks an SM holds if no thread has more than so many registers.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr int RESIDENT = 2048;
#else
constexpr int RESIDENT = 1024;
#endif
template <int BLOCK, int REGISTERS>
constexpr int BLOCKS_WITH = (65536 / REGISTERS < RESIDENT ? 65536 / REGISTERS : RESIDENT) / BLOCK;

template <int BYTES> struct PieceOf { using type = uint4; };
template <> struct PieceOf<8> { using type = uint2; };
template <> struct PieceOf<4> { using type = unsigned; };
template <> struct PieceOf<2> { using type = unsigned short; };
template <> struct PieceOf<1> { using type = unsigned char; };

// WIDTH elements that move together. Narrow ones stay packed in 32-bit registers until they are
// used.
template <typename T, int WIDTH>
struct alignas(sizeof(T) * WIDTH < WIDEST ? sizeof(T) * WIDTH : WIDEST) Vec {
    using Word = typename PieceOf < sizeof(T) * WIDTH<4 ? sizeof(T) * WIDTH : 4>::type;
    static constexpr int WORDS = sizeof(T) * WIDTH / sizeof(Word);
    Word word[WORDS];

    __device__ __forceinline__ T get(int lane) const {
        const int byte = lane * (int)sizeof(T);
        const unsigned bits = word[byte / 4] >> byte % 4 * 8;
        T element;
        if constexpr (sizeof(T) > 4)
            memcpy(&element, word + byte / 4, sizeof element);
        else
            memcpy(&element, &bits, sizeof element);
        return element;
    }

    __device__ __forceinline__ float widen(int lane) const {
        return T::widen(word[lane / 4], lane % 4);
    }

    // From the values that code computes with, which for 16-bit floats are rounded in pairs.
    template <typename Value> __device__ __forceinline__ void set(const Value (&values)[WIDTH]) {
        if constexpr (sizeof(Value) == sizeof(T)) {
            memcpy(word, values, sizeof word);
        } else if constexpr (WIDTH == 1) {
            word[0] = T(values[0]).bits;
        } else if constexpr (sizeof(T) == 1 && WIDTH > 2) {
#pragma unroll
            for (int w = 0; w < WORDS; w++)
                word[w] = round_word<T>(values + 4 * w);
        } else {
#pragma unroll
            for (int w = 0; w < WORDS; w++)
                word[w] = T::round2(values[2 * w], values[2 * w + 1]);
        }
    }
};

template <typename T> __device__ __forceinline__ T min(T a, T b) {
    return a < b ? a : b;
}

struct Always {
    __device__ __forceinline__ bool operator()(int) const { return true; }
};

struct Zero {
    __device__ __forceinline__ int operator()(int) const { return 0; }
};

// The last of start, start + step and so on that is below `count`. It is negative if none is.
template <typename T> __device__ __forceinline__ T last_step(T start, T count, T step) {
    return start < count ? start + (count - 1 - start) / step * step : -1;
}

// Keeps the compiler from working this out again for each address that follows from it.
template <typename T> __device__ __forceinline__ T *opaque(T *pointer) {
    const char *bytes = (const char *)pointer; // NVRTC cannot take the assumption about a struct
    asm("" : "+l"(bytes));
    __builtin_assume(__isGlobal(bytes));
    return (T *)bytes;
}

// Makes the compiler have these at hand, as they are, here. So it neither moves the work on them
// into a later branch, nor keeps what it unpacked of them earlier, which takes twice the registers.
template <typename T, int WIDTH, int COUNT>
__device__ __forceinline__ void pin(Vec<T, WIDTH> (&held)[COUNT]) {
    if constexpr (sizeof(T) * WIDTH >= 4) {
#pragma unroll
        for (int w = 0; w < COUNT * Vec<T, WIDTH>::WORDS; w++)
            asm volatile("" : "+r"(held[w % COUNT].word[w / COUNT]));
    }
}

// A thread's k-th vector starts at row + offset(k). All loads are issued before any is used, so
// that they wait for memory together.
template <typename T, int WIDTH, int COUNT, typename Offset>
__device__ __forceinline__ void load(Vec<T, WIDTH> (&to)[COUNT], const T *row, Offset offset) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        to[k] = *(const Vec<T, WIDTH> *)(row + offset(k));
}

// For the last time, so L2 drops these lines before any that are yet to be read.
template <typename T, int WIDTH, int COUNT, typename Offset>
__device__ __forceinline__ void load_last(Vec<T, WIDTH> (&to)[COUNT], const T *row, Offset offset) {
    using Piece = typename PieceOf<sizeof(T) * WIDTH>::type;
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        Piece pieces[sizeof to[0] / sizeof(Piece)];
#pragma unroll
        for (unsigned i = 0; i < sizeof pieces / sizeof(Piece); i++)
            pieces[i] = __ldcs((const Piece *)(row + offset(k)) + i);
        memcpy(&to[k], pieces, sizeof pieces);
    }
}

// Where it can see how the row's address came about, the compiler may cut a store into words.
template <typename T, int WIDTH, int COUNT, typename Offset, typename Live>
__device__ __forceinline__ void store(Vec<T, WIDTH> (&from)[COUNT], T *row, Offset offset,
                                      Live live) {
    pin(from);
    row = opaque(row);
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        if (live(k))
            *(Vec<T, WIDTH> *)(row + offset(k)) = from[k];
}

// The same into shared memory.
template <typename T, int WIDTH, int COUNT, typename Offset>
__device__ __forceinline__ void keep(Vec<T, WIDTH> (&from)[COUNT], T *room, Offset offset) {
    pin(from);
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        *(Vec<T, WIDTH> *)(room + offset(k)) = from[k];
}

// Stores values that are yet to be rounded.
template <typename Value, typename T, int WIDTH, int COUNT, typename Offset, typename Live>
__device__ __forceinline__ void store_chunks(const Value (&values)[COUNT][WIDTH],
                                             Vec<T, WIDTH> (&room)[COUNT], T *row, Offset offset,
                                             Live live) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        room[k].set(values[k]);
    store(room, row, offset, live);
}

// Loads and stores element by element, for those that lie `stride` apart.
template <typename T, int WIDTH, int COUNT, typename Offset>
__device__ __forceinline__ void gather(Vec<T, WIDTH> (&to)[COUNT], const T *row, Offset offset,
                                       long long stride) {
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        T elements[WIDTH];
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++)
            elements[lane] = (row + offset(k))[lane * stride];
        to[k].set(elements);
    }
}

template <typename T, int WIDTH, int COUNT, typename Offset, typename Live>
__device__ __forceinline__ void scatter(const Vec<T, WIDTH> (&from)[COUNT], T *row, Offset offset,
                                        Live live, long long stride) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        if (live(k)) {
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++)
                (row + offset(k))[lane * stride] = from[k].get(lane);
        }
}

// Two elements at a time. Where those straddle words, each word gives its halves to two neighbours.
template <typename T, int WIDTH, int COUNT, typename Offset>
__device__ __forceinline__ void load_words(Vec<T, WIDTH> (&to)[COUNT], const T *row,
                                           Offset offset) {
    constexpr int WORDS = WIDTH / 2;
    if ((unsigned)(size_t)(row + offset(0)) % 4 == 0) {
#pragma unroll
        for (int w = 0; w < COUNT * WORDS; w++)
            to[w / WORDS].word[w % WORDS] =
                ((const unsigned *)(row + offset(w / WORDS)))[w % WORDS];
        return;
    }
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        const unsigned short *const halves = (const unsigned short *)(row + offset(k));
        unsigned low = halves[0];
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            const unsigned high =
                w + 1 < WORDS ? ((const unsigned *)(halves + 1))[w] : halves[WIDTH - 1];
            to[k].word[w] = __byte_perm(low, high, w == 0 ? 0x5410 : 0x5432);
            low = high;
        }
    }
}

// For an array whose row may start elsewhere in a vector than the one that the vectors follow.
template <typename T, int WIDTH, int COUNT, typename Offset>
__device__ __forceinline__ void load_any(Vec<T, WIDTH> (&to)[COUNT], const T *row, Offset offset) {
    if ((unsigned)(size_t)(row + offset(0)) % alignof(Vec<T, WIDTH>) == 0)
        load(to, row, offset);
    else if constexpr (sizeof(T) == 2 && WIDTH >= 4)
        load_words(to, row, offset);
    else
        gather(to, row, offset, 1);
}

template <typename T, int WIDTH, int COUNT, typename Offset, typename Live>
__device__ __forceinline__ void store_any(Vec<T, WIDTH> (&from)[COUNT], T *row, Offset offset,
                                          Live live) {
    if ((unsigned)(size_t)(row + offset(0)) % alignof(Vec<T, WIDTH>) == 0)
        store(from, row, offset, live);
    else
        scatter(from, row, offset, live, 1);
}

// Asks L2 for the vectors that a thread will load, which takes no registers. It has COUNT in each
// of LINES rows, and neighbouring rows may have the same.
template <int COUNT, int LINES = 1, typename T, typename Offset>
__device__ __forceinline__ void prefetch(const T *row, Offset offset) {
#pragma unroll
    for (int k = 0; k < LINES * COUNT; k++)
        if (k < COUNT || offset(k) != offset(k - COUNT))
            asm volatile("prefetch.global.L2 [%0];" ::"l"(row + offset(k)));
}

// Works on a vector in haste, and again plainly if that leaves a quotient in doubt. `work` takes a
// lane and a Haste, and returns the latter's sum.
template <int WIDTH, typename Work> __device__ __forceinline__ void each_lane_hastily(Work work) {
#pragma unroll
    for (int attempt = 0; attempt < 2; attempt++) {
        float sums[WIDTH + 1] = {};
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++)
            sums[lane] = work(lane, Haste{attempt == 0 && WIDTH > 1, -0.0f});
        bool doubt = false;
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane += 2) // one comparison sees two
            doubt |= (sums[lane] != sums[lane]) | (sums[lane + 1] != sums[lane + 1]);
        if (!doubt)
            break;
    }
}

} // namespace gt
