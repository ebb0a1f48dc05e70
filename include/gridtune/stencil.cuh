// How a kernel reads an array with a halo.
#pragma once

#include "vectors.cuh"

namespace gt {

enum Edge { PADDED, CLAMP, WRAP, CONSTANT };

// One dimension of an array with a halo. The thread works on `span` elements from `first` on, all
// within the array, and this is the one `step` further. A span of 0 says that the array may be
// shorter than its halo.
struct Axis {
    long long first, extent, stride;
    int step, span;
    bool wide; // the array is dense along it, and the span is whole, aligned vectors

    // Where in such a vector a neighbour lies, or -1.
    template <Edge EDGE, int WIDTH> __device__ __forceinline__ int lane(int offset) const {
        const int wanted = step + offset;
        return wide && (EDGE == PADDED || (wanted >= 0 && wanted < span)) ? wanted & (WIDTH - 1)
                                                                          : -1;
    }

    // How far from `first` a neighbour lies. One beyond the end is replaced by one within.
    template <Edge EDGE> __device__ __forceinline__ long long move(int offset, bool &inside) const {
        const int wanted = step + offset;
        if constexpr (EDGE == PADDED)
            return wanted;
        const long long low = -first, high = extent - 1 - first;
        const bool below = (wanted < 0) & (wanted < low),
                   above = (wanted > 0) & (wanted >= span) & (wanted > high);
        inside &= !below & !above;
        if constexpr (EDGE != WRAP)
            return below ? low : above ? high : wanted;
        return span == 0 ? ((first + wanted) % extent + extent) % extent - first
                         : wanted + (below   ? extent
                                     : above ? -extent
                                             : 0);
    }
};

// The word at `byte` of a chunk of 16, 8 or 4 bytes. The compiler does not join the loads of narrow
// elements by itself, and would cut this one down to that word unless it is told to keep all.
__device__ __forceinline__ unsigned word_of_chunk(const char *chunk, int bytes, int byte) {
    if (bytes == 16) {
        uint4 all = *(const uint4 *)chunk;
        asm("" : "+r"(all.x), "+r"(all.y), "+r"(all.z), "+r"(all.w));
        return byte < 4 ? all.x : byte < 8 ? all.y : byte < 12 ? all.z : all.w;
    }
    if (bytes == 4)
        return *(const unsigned *)chunk;
    uint2 both = *(const uint2 *)chunk;
    asm("" : "+r"(both.x), "+r"(both.y));
    return byte < 4 ? both.x : both.y;
}

// The neighbours of an element. Each read is a load, whose address is spelled so that the compiler
// sees which of a thread's elements share it, and loads that once.
template <typename Stored, typename Value, int RANK, Edge EDGE> struct Stencil {
    const Stored *array;
    Value beyond;
    Axis axes[RANK];
    bool exists; // not in an empty row

    template <typename... Offset>
    __device__ __forceinline__ Value operator()(Offset... offset) const {
        static_assert(sizeof...(offset) == RANK, "give an offset for each dim of the array");
        static_assert((... && (Offset(1) / 2 == 0)), "an offset must have an integer type");
        if (!exists)
            return beyond;
        const Stored *element = array;
        bool inside = true;
        int d = 0, e = 0, f = 0, lane = -1;
        ((element += axes[d].first * axes[d].stride, d++, (void)offset), ...);
        ((element += axes[e].template move<EDGE>((int)offset, inside) * axes[e].stride, e++), ...);
        constexpr int WIDTH = sizeof(Stored) < 16 ? 16 / sizeof(Stored) : 1;
        ((lane &= axes[f++].template lane<EDGE, WIDTH>((int)offset)), ...);
        Value value;
        if (lane < 0) {
            value = Value(*element);
        } else if constexpr (sizeof(Stored) < 4) {
            constexpr int SIZE = sizeof(Stored);
            int g = 0, span = WIDTH;
            ((span = axes[g].wide ? min(axes[g].span, span) : span, g++, (void)offset), ...);
            const int byte = (lane & (span - 1)) * SIZE;
            const Vec<Stored, 4 / SIZE> word = {
                word_of_chunk((const char *)element - byte, span * SIZE, byte)};
            value = Value(word.get(lane & (4 / SIZE - 1)));
        } else {
            value =
                Value(Vec<Stored, WIDTH>(*(const Vec<Stored, WIDTH> *)(element - lane)).get(lane));
        }
        return EDGE != CONSTANT || inside ? value : beyond;
    }
};

} // namespace gt
