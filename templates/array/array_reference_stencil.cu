namespace gt {

enum Edge { PADDED, CLAMP, WRAP, CONSTANT };

// The neighbours of an element, each found from its own indices.
template <typename Stored, typename Value, int RANK, Edge EDGE> struct Stencil {
    bool exists;
    const Stored *array;
    Value beyond;
    struct {
        long long index, extent, stride, halo;
    } dims[RANK];

    template <typename... Offset> __device__ Value operator()(Offset... offset) const {
        static_assert(sizeof...(offset) == RANK, "give an offset for each dim of the array");
        static_assert((... && (Offset(1) / 2 == 0)), "an offset must have an integer type");
        const long long offsets[] = {(long long)offset...};
        long long place = 0;
        bool outside = false;
        for (int d = 0; exists && d < RANK; d++) {
            long long index = dims[d].index + offsets[d];
            if (offsets[d] < -dims[d].halo || offsets[d] > dims[d].halo)
                __trap(); // the script reads beyond its halo
            outside |= index < 0 || index >= dims[d].extent;
            if (EDGE == PADDED)
                index += dims[d].halo;
            else if (EDGE == WRAP)
                index = (index + dims[d].halo * dims[d].extent) % dims[d].extent;
            else
                index = index < 0 ? 0 : index < dims[d].extent ? index : dims[d].extent - 1;
            place += index * dims[d].stride;
        }
        return !exists || (outside && EDGE == CONSTANT) ? beyond : Value(array[place]);
    }
};

} // namespace gt
