// Keeps the compiler from working this out again for each address that follows from it.
template <typename T> __device__ __forceinline__ T *opaque(T *pointer) {
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

enum Edge { PADDED, CLAMP, WRAP, WRAP_OFTEN, CONSTANT };

// One dimension of an array with a halo. The thread works on `span` elements from `first` on, all
// within the array, and this is the one `step` further.
struct Axis {
    long long first, extent, stride;
    int step, span;
};

// The neighbours of an element. Each read is a load, whose address is spelled so that the compiler
// sees which of a thread's elements share it, and loads that once.
template <typename Stored, typename Value, int RANK> struct Near {
    bool exists;
    const Stored *array;
    Edge edge;
    Value beyond;
    Axis axes[RANK];

    template <typename... Offset> __device__ __forceinline__ Value at(Offset... offset) const {
        static_assert(sizeof...(offset) == RANK, "give an offset for each dim of the array");
        const int offsets[] = {(int)offset...};
        const Stored *element = array;
        bool inside = true;
#pragma unroll
        for (int d = 0; d < RANK; d++)
            element += axes[d].first * axes[d].stride;
#pragma unroll
        for (int d = 0; d < RANK; d++) {
            const long long first = axes[d].first, extent = axes[d].extent;
            long long move = axes[d].step + offsets[d];
            if (edge != PADDED && (move < 0 || move >= axes[d].span)) {
                const bool fits = move < 0 ? first >= -move : extent - first > move;
                const long long instead =
                    edge == WRAP_OFTEN ? ((first + move) % extent + extent) % extent - first
                    : edge == WRAP     ? (move < 0 ? move + extent : move - extent)
                    : move < 0         ? -first
                                       : extent - 1 - first;
                inside &= fits;
                move = fits || edge == CONSTANT ? move : instead;
            }
            element += move * axes[d].stride;
        }
        return exists && (inside || edge != CONSTANT) ? Value(*element) : beyond;
    }
};
