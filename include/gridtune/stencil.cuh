// How a kernel reads an array with a halo.
#pragma once

#include "indexed.cuh"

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

// The neighbours of an element. Each read is a load, whose address is spelled so that the compiler
// sees which of a thread's elements share it, and loads that once.
template <typename Stored, typename Value, int RANK, Edge EDGE> struct Stencil {
    const Stored *array;
    Value beyond;
    Axis axes[RANK];
    bool exists; // not in an empty row

    // The compiler would not join the loads of narrow elements, whose vectors may be short.
    template <int CHUNK>
    __device__ __forceinline__ Value from_chunk(const Stored *element, int lane,
                                                bool inside) const {
        bool fits = true;
#pragma unroll
        for (const Axis &axis : axes)
            fits &= !axis.wide || axis.span >= CHUNK;
        if constexpr (CHUNK * sizeof(Stored) > 4)
            if (!fits)
                return from_chunk<CHUNK / 2>(element, lane % (CHUNK / 2), inside);
        return read<CHUNK>(element - lane, Place{0, inside, lane}, beyond);
    }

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
        if constexpr (sizeof(Stored) < 4)
            if (lane >= 0)
                return from_chunk<WIDTH>(element, lane, EDGE != CONSTANT || inside);
        const Value value =
            lane < 0
                ? Value(*element)
                : Value(
                      Vec<Stored, WIDTH>(*(const Vec<Stored, WIDTH> *)(element - lane)).get(lane));
        return EDGE != CONSTANT || inside ? value : beyond;
    }
};

} // namespace gt
