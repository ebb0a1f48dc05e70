// How a kernel reaches an array that has an `at`, short dims or a packed type. Each element's place
// is worked out from its indices, and spelled so that the compiler sees which of a thread's
// elements lie in one chunk, and loads that once.
#pragma once

#include "packed.cuh"
#include "vectors.cuh"

namespace gt {

// What becomes of an index that is out of range.
enum class Beyond { NEVER, OUTSIDE, CLAMP, WRAP };

// An index that is outside counts as 0, so a place can be read without a branch.
struct Place {
    long long offset = 0; // of its chunk, in elements
    bool inside = true;
    int lane = 0;
    int side = 0; // -1 or 1 if it is clamped to the start or the end of that chunk

    template <Beyond BEYOND = Beyond::NEVER>
    __device__ __forceinline__ Place along(long long index, long long stride,
                                           long long extent = 0) const {
        const bool within =
            BEYOND != Beyond::OUTSIDE || (unsigned long long)index < (unsigned long long)extent;
        if constexpr (BEYOND == Beyond::CLAMP)
            index = index < 0 ? 0 : min(index, extent - 1);
        if constexpr (BEYOND == Beyond::WRAP) {
            index %= extent > 0 ? extent : 1;
            index += index < 0 ? extent : 0;
        }
        return {offset + (within ? index : 0) * stride, bool(inside & within)};
    }

    __device__ __forceinline__ Place only_if(bool wanted) const {
        return {wanted ? offset : 0, bool(inside & wanted), lane, side};
    }

    // For a read whose value does not matter unless it is inside.
    __device__ __forceinline__ Place anyway() const { return {offset, true, lane, side}; }

    // Like `along` for its last dims, in which it is dense. Each index there has INNER elements, of
    // which this is the j-th. `base` and the extent are multiples of ITEMS, and `step` is known to
    // the compiler.
    template <Beyond BEYOND, int ITEMS, int INNER, int CHUNK>
    __device__ __forceinline__ Place run(long long base, long long step, int j,
                                         long long extent) const {
        constexpr bool CLAMPS = BEYOND == Beyond::CLAMP && ITEMS > 1;
        const int within = (int)(step & (ITEMS - 1)) * INNER + j;
        const long long first = base + (step & -ITEMS);
        const Place start = along<BEYOND>(first, INNER, CLAMPS ? extent - ITEMS + 1 : extent);
        return {start.offset + (within & -CHUNK), start.inside, within & (CHUNK - 1),
                CLAMPS ? (first >= extent) - (first < 0) : 0};
    }
};

// Fails the launch if a place was outside. That waits until the thread ends, since a branch would
// keep its loads from being issued together.
struct Guard {
    const char *complaint;
    bool broken = false;

    __device__ __forceinline__ Place operator()(Place place, bool counts = true) {
        broken |= counts & !place.inside;
        return place;
    }

    __device__ __forceinline__ ~Guard() {
#ifdef __CUDACC_RTC__
        if (broken)
            __assertfail(complaint, "gridtune", 0, "at", 1);
#elif defined __CUDA_ARCH__
        if (broken)
            __assert_fail(complaint, "gridtune", 0, "at");
#endif
    }
};

template <typename T, int CHUNK, bool = PACKED<T>> struct Chunk {
    Vec<T, CHUNK> vector;

    template <typename Value> __device__ __forceinline__ Value get(int lane) const {
        if constexpr (sizeof(T) == 1 && sizeof(Value) == 4)
            return vector.widen(lane);
        else if constexpr (sizeof(T) == 1) // in one instruction, where a shift needs a mask too
            return (Value)__byte_perm(vector.word[lane / 4], 0, 0x4440 + lane % 4);
        else
            return vector.get(lane);
    }
    template <typename Value> __device__ __forceinline__ void set(const Value (&values)[CHUNK]) {
        vector.set(values);
    }
};

template <typename T, int CHUNK> struct Chunk<T, CHUNK, true> {
    Vec<unsigned char, CHUNK / 2> vector;

    template <typename Value> __device__ __forceinline__ Value get(int lane) const {
        return T::value(vector.word[lane / 8] >> lane % 8 * 4);
    }
    template <typename Value> __device__ __forceinline__ void set(const Value (&values)[CHUNK]) {
        vector = {};
#pragma unroll
        for (int lane = 0; lane < CHUNK; lane++)
            vector.word[lane / 8] |= T::code(values[lane]) << lane % 8 * 4;
    }
};

template <int CHUNK, typename T>
__device__ __forceinline__ Chunk<T, CHUNK> *chunk_at(const T *array, Place place) {
    return (Chunk<T, CHUNK> *)(array + (place.offset >> PACKED<T>));
}

// Or the compiler would load only the word that one element needs, and never join those loads.
template <typename Word, int WORDS>
__device__ __forceinline__ void keep_whole(Word (&word)[WORDS]) {
    if constexpr (WORDS == 4)
        asm("" : "+r"(word[0]), "+r"(word[1]), "+r"(word[2]), "+r"(word[3]));
    else if constexpr (WORDS == 2)
        asm("" : "+r"(word[0]), "+r"(word[1]));
    else if constexpr (sizeof(Word) == 4)
        asm("" : "+r"(word[0]));
}

// Whether T is a narrow type that stores this value as bits of zero.
template <typename T, typename Value> __device__ __forceinline__ bool is_blank(Value value) {
    unsigned bits = 1;
    if constexpr (!PACKED<T> && (sizeof(T) == 2 || sizeof(Value) == 1))
        memcpy(&(bits = 0), &value, sizeof value);
    return !bits;
}

// What STREAMS is the first to leave the caches. Unlike __ldcs, equal loads here count as one.
template <bool STREAMS, typename Whole> __device__ __forceinline__ Whole fetch(const Whole *from) {
    if constexpr (STREAMS && sizeof(Whole) == 16) {
        Whole whole;
        auto &word = whole.vector.word;
        asm("ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];"
            : "=r"(word[0]), "=r"(word[1]), "=r"(word[2]), "=r"(word[3])
            : "l"(from));
        return whole;
    } else {
        return *from;
    }
}

// A CHUNK of 0 says that the array may be empty. A place that is `alone` is in no whole chunk.
template <int CHUNK, bool STREAMS = false, typename T, typename Value>
__device__ __forceinline__ Value read(const T *array, Place place, Value beyond,
                                      bool alone = false) {
    if constexpr (CHUNK > 1) {
        if (alone)
            return read<1>(array, place, beyond);
        auto chunk = fetch<STREAMS>(chunk_at<CHUNK>(array, place));
        const bool clears = is_blank<T>(beyond); // a word at a time, and not each element
#pragma unroll
        for (auto &word : chunk.vector.word)
            word = clears && !place.inside ? 0 : word;
        keep_whole(chunk.vector.word);
        const Value value = place.side < 0   ? chunk.template get<Value>(0)
                            : place.side > 0 ? chunk.template get<Value>(CHUNK - 1)
                                             : chunk.template get<Value>(place.lane);
        return clears || place.inside ? value : beyond;
    } else {
        const Value value = CHUNK || place.inside ? Value(element_at(array, place.offset)) : beyond;
        return place.inside ? value : beyond;
    }
}

// Values that were read once, for the totals and the body. Among so many loads, the compiler would
// not see that the body's are the same, and so would do all the work twice.
template <int COUNT, int WIDTH, typename Values> struct Once {
    Values of[COUNT][WIDTH];

    template <typename Read> __device__ __forceinline__ Once(Read read) {
#pragma unroll
        for (int i = 0; i < COUNT * WIDTH; i++)
            of[i / WIDTH][i % WIDTH] = read(i / WIDTH, i % WIDTH);
    }
    __device__ __forceinline__ Values operator()(int k, int lane) const {
        return of[k][lane];
    }
};

template <typename T, typename Value, int CHUNK>
__device__ __forceinline__ void put(T *array, Place place, const Value (&values)[CHUNK]) {
    if constexpr (CHUNK > 1) {
        Chunk<T, CHUNK> chunk;
        chunk.set(values);
        if (place.inside)
            *chunk_at<CHUNK>(array, place) = chunk;
    } else if (place.inside) {
        set_element(array, place.offset, values[0]);
    }
}

template <typename T, typename Value, int CHUNK>
__device__ __forceinline__ void put(T *array, Place place, const Change<Value> (&changes)[CHUNK]) {
    Value values[CHUNK];
    bool all = true;
#pragma unroll
    for (int lane = 0; lane < CHUNK; lane++)
        values[lane] = changes[lane].value, all &= changes[lane].matters;
    if (all)
        return put(array, place, values);
#pragma unroll
    for (int lane = 0; lane < CHUNK; lane++)
        if (place.inside && changes[lane].matters)
            set_element(array, place.offset + lane, values[lane]);
}

// Stores what `value` gives for COUNT neighbouring elements. Each has SHORTS values, of which every
// INNER lie side by side. `to` is an array, or anything else that has a `put`.
template <int CHUNK, int INNER, int SHORTS, int COUNT, typename To, typename Values, typename Where,
          typename What>
__device__ __forceinline__ void write(To &&to, const Values *done, Where where, What value) {
#pragma unroll
    for (int outer = 0; outer < SHORTS; outer += INNER)
#pragma unroll
        for (int first = 0; first < COUNT * INNER; first += CHUNK) {
            const Place place = where(done[first / INNER], outer + first % INNER);
            decltype(value(*done, 0)) values[CHUNK];
#pragma unroll
            for (int at = first; at < first + CHUNK; at++)
                values[at - first] = value(done[at / INNER], outer + at % INNER);
            put(to, place, values);
        }
}

struct Extent {
    long long count, stride;
};

// Of the element with this number, where the last dim counts fastest.
template <typename Number, int RANK>
__device__ __forceinline__ long long offset_in(const Extent (&dims)[RANK], Number number) {
    long long offset = 0;
#pragma unroll
    for (int d = RANK - 1; d > 0; number /= (Number)dims[d--].count)
        offset += number % (Number)dims[d].count * dims[d].stride;
    return offset + number * dims[0].stride;
}

// All the grid's threads set an array to one value.
template <typename T, int RANK>
__device__ __forceinline__ void clear(T *array, const Extent (&dims)[RANK], T value = T{}) {
    const long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x,
                    step = (long long)gridDim.x * blockDim.x;
    long long count = 1;
    bool dense = (size_t)array % sizeof(uint4) == 0;
    for (int d = RANK; d-- > 0; count *= dims[d].count)
        dense &= dims[d].stride == count;
    constexpr int EACH = sizeof(uint4) / sizeof(T);
    uint4 vector;
    for (int lane = 0; lane < EACH; lane++)
        memcpy((T *)&vector + lane, &value, sizeof value);
    const long long vectors = dense ? count / EACH : 0;
    for (long long i = first; i < vectors; i += step)
        ((uint4 *)array)[i] = vector;
    for (long long i = vectors * EACH + first; i < count; i += step)
        array[offset_in(dims, i)] = value;
}

} // namespace gt
