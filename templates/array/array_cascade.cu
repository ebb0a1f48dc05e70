// A total of any number of parts. They are added up in stretches, the stretches in groups, and so
// on, so that nothing small is added to something large, and the error grows with the logarithm of
// their number. The levels are seldom touched, and so lie in local memory and take no registers.
constexpr int CASCADE_LEVELS = 5, CASCADE_GROUP = 32;
template <typename Pass> union Level {
    Pass total;
    __device__ Level() {}
};

template <typename Pass, int STRETCH> struct Cascade {
    Level<Pass> *levels;
    Pass earlier = Pass::empty(), recent = Pass::empty();
    unsigned turns = 0, stretches = 0;

    __device__ __forceinline__ Pass total() const { return joined(earlier, recent); }

    // After a part was added to `recent`.
    __device__ __forceinline__ void turn() {
        if (++turns < STRETCH)
            return;
        bool carries = true;
        unsigned held = stretches++; // a digit for each level
#pragma unroll 1
        for (int level = 0; level < CASCADE_LEVELS && (held || carries);
             level++, held /= CASCADE_GROUP) {
            if (level + 1 < CASCADE_LEVELS ? held % CASCADE_GROUP : held)
                recent = joined(levels[level].total, recent);
            if (carries)
                levels[level].total = recent;
            carries &= held % CASCADE_GROUP == CASCADE_GROUP - 1;
        }
        earlier = recent;
        recent = Pass::empty();
        turns = 0;
    }

    __device__ __forceinline__ void join(const Pass &later) {
        recent.join(later);
        turn();
    }
};
