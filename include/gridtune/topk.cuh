// The K largest terms of a row, and their places.
#pragma once

#include "lengths.cuh"
#include "packed.cuh"

namespace gt {

template <bool WIDE> struct KeyOf { using type = unsigned; };
template <> struct KeyOf<true> { using type = unsigned long long; };

// A term and its place, as two numbers whose order is the one that is wanted. Zeros stand for none.
template <typename Given> struct alignas(sizeof(Given) > 4 ? 16 : 8) Ranked {
    using Key = typename KeyOf<(sizeof(Given) > 4)>::type;
    static constexpr bool REAL = Given(1) / 2 > 0;
    static constexpr Key TOP = Key(1) << (8 * sizeof(Key) - 1), SIGN = Given(-1) < 0 ? TOP : 0;
    Key earliness, key;

    static __device__ __forceinline__ Ranked of(Given term, long long place) {
        Key key = 0;
        if constexpr (REAL) {
            term += 0; // the two zeros tie
            memcpy(&key, &term, sizeof key);
            key = term != term ? ~Key(0) : key & TOP ? ~key : key | TOP;
        } else {
            key = (Key)term ^ SIGN;
        }
        return {~(Key)place, key};
    }

    template <typename T>
    static __device__ __forceinline__ Ranked of(Masked<T> own, long long place) {
        return own.live ? of(own.term, place) : Ranked{};
    }

    // A quick test, which passes every term that could beat an entry whose term is `bound`.
    static __device__ __forceinline__ bool may_beat(Given term, Given bound) {
        return !(term < bound);
    }

    template <typename T>
    static __device__ __forceinline__ bool may_beat(Masked<T> own, Given bound) {
        return own.live & may_beat(own.term, bound);
    }

    __device__ __forceinline__ Given term() const {
        const Key bits = !REAL ? key ^ SIGN : key & TOP ? key ^ TOP : ~key;
        Given value = (Given)bits;
        if constexpr (REAL)
            memcpy(&value, &bits, sizeof value);
        return earliness ? value : (Given)lowest<Given>(0);
    }

    __device__ __forceinline__ long long place() const {
        return earliness ? (long long)~earliness : -1;
    }

    __device__ __forceinline__ bool beats(Ranked other) const {
        if constexpr (sizeof(Key) == 4)
            return ((unsigned long long)key << 32 | earliness) >
                   ((unsigned long long)other.key << 32 | other.earliness);
        else
            return (key > other.key) | ((key == other.key) & (earliness > other.earliness));
    }
};

// Comparisons and selects would all queue for one of the SM's pipes. A product with a 1 that the
// compiler cannot see goes to another.
template <typename Entry> __device__ __forceinline__ void put_in_order(Entry &high, Entry &low) {
    const unsigned one = sizeof(Entry) == 8 ? blockDim.z : 1;
    const Entry was = high;
    const bool swaps = low.beats(high);
    high = swaps ? low : high;
    low = swaps ? Entry{was.earliness * one, was.key * one} : low;
}

// One thread's best, in order. It keeps a power of two of them, so that two lists merge as a
// bitonic sequence.
template <typename T, typename Given, int COUNT> struct TopK {
    using Entry = Ranked<Given>;
    static constexpr int K = COUNT;
    static constexpr int KEPT = K > 32 ? 64 : K > 16 ? 32 : K > 8 ? 16 : K > 4 ? 8 : K > 2 ? 4 : K;
    static constexpr int UNROLLED = KEPT > 16 ? 1 : KEPT;
    Entry best[KEPT];

    static __device__ __forceinline__ TopK empty() { return {}; }

    __device__ __forceinline__ Shorts<T, T[K]> terms() const {
        return Shorts<T, T[K]>::from([&](int j) { return best[j].term(); });
    }
    __device__ __forceinline__ Shorts<long long, long long[K]> places() const {
        return Shorts<long long, long long[K]>::from([&](int j) { return best[j].place(); });
    }

    // Four terms take fewer comparisons if they are put in order first, and merged together.
    template <int WIDTH>
    __device__ __forceinline__ void add(const T (&terms)[WIDTH], Places places) {
        constexpr int TOGETHER = WIDTH % 4 == 0 && KEPT >= 4 && KEPT == UNROLLED ? 4 : 1;
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane += TOGETHER) {
            TopK some = {};
            Entry *const fresh = some.best;
#pragma unroll
            for (int j = 0; j < TOGETHER; j++)
                fresh[j] = Entry::of(terms[lane + j], places.first + (lane + j) * places.step);
            if constexpr (TOGETHER > 1) {
                put_in_order(fresh[0], fresh[1]), put_in_order(fresh[2], fresh[3]);
                put_in_order(fresh[0], fresh[2]), put_in_order(fresh[1], fresh[3]);
                put_in_order(fresh[1], fresh[2]);
                join(some);
            } else if (fresh->beats(best[K - 1])) {
#pragma unroll UNROLLED
                for (int j = 0; j < K; j++)
                    put_in_order(best[j], *fresh);
            }
        }
    }

    __device__ __forceinline__ void join(const TopK &other) {
#pragma unroll UNROLLED
        for (int j = 0; j < KEPT; j++)
            best[j] = other.best[KEPT - 1 - j].beats(best[j]) ? other.best[KEPT - 1 - j] : best[j];
#pragma unroll UNROLLED
        for (int distance = KEPT / 2; distance > 0; distance /= 2)
#pragma unroll UNROLLED
            for (int j = 0; j < KEPT; j++)
                if (!(j & distance))
                    put_in_order(best[j], best[j | distance]);
    }

    template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
#pragma unroll 1
        for (int mask = LANES / 2; mask > 0; mask /= 2)
            join(from_lane_xor(*this, mask));
    }
};

__device__ __forceinline__ unsigned least_of_warp(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(~0u, value);
#else
    for (int mask = 16; mask > 0; mask /= 2)
        value = min(value, from_lane_xor(value, mask));
    return value;
#endif
}

// In a long row few terms beat the K-th best so far, but nearly always one in some lane. So here a
// warp keeps one list, with EACH entries in a lane. All its lanes must call these functions
// together.
template <typename How, int THREADS, int BLOCK> struct Selection {
    using State = typename How::State;
    using Entry = typename State::Entry;
    using Key = typename Entry::Key;
    static constexpr int K = State::K, EACH = K > 32 ? 2 : 1, WARPS = THREADS / 32;
    Entry own[EACH], least; // what does not beat the second is not among the row's best
    decltype(least.term()) bound = least.term();
    const Entry *list; // the row's, once it is shared

    static __device__ __forceinline__ unsigned *floors() {
        __shared__ unsigned of_warps[BLOCK / 32];
        return of_warps + threadIdx.x / THREADS * WARPS;
    }

    static __device__ __forceinline__ Selection empty() {
        if constexpr (WARPS > 1) {
            if (threadIdx.x % THREADS < WARPS)
                floors()[threadIdx.x % THREADS] = 0;
            __syncthreads();
        }
        return {};
    }

    __device__ __forceinline__ Entry of_rank(int rank) const {
        return from_lane(own[rank % EACH], rank / EACH);
    }

    // A warp's floor is the first 32 bits of a key that K / WARPS of its terms reach. K of the
    // row's terms then reach the lowest floor, however out of date the floors are.
    __device__ __forceinline__ void raise_least() {
        least = of_rank(K - 1);
        if constexpr (WARPS > 1) {
            constexpr int SHIFT = 8 * sizeof(Key) - 32;
            const int lane = threadIdx.x % 32;
            const bool is_own = lane == threadIdx.x % THREADS / 32;
            unsigned floor = (unsigned)(of_rank((K - 1) / WARPS).key >> SHIFT);
            if (lane < WARPS) {
                const unsigned known = atomicMax(floors() + lane, is_own ? floor : 0);
                floor = is_own ? floor : known;
            }
            const Entry bar = {1, (Key)least_of_warp(floor) << SHIFT};
            least = bar.beats(least) ? bar : least;
        }
    }

    __device__ __forceinline__ void offer(Entry entry) {
        const int lane = threadIdx.x % 32;
        unsigned wanted = __ballot_sync(~0u, entry.beats(least));
        if (!wanted)
            return;
        do {
            const int sender = 31 - __clz(wanted);
            const Entry sent = from_lane(entry, sender),
                        above = from_lane(own[EACH - 1], (lane + 31) % 32);
            Entry arriving = (lane > 0) & sent.beats(above) ? above : sent;
#pragma unroll
            for (int j = 0; j < EACH; j++)
                put_in_order(own[j], arriving);
            wanted ^= 1u << sender;
        } while (wanted);
        raise_least();
    }

    template <int WIDTH, int COUNT, typename Values, typename Totals, typename Live, typename Place>
    __device__ __forceinline__ void add(Values values, const Totals &totals, Live live,
                                        Place place) {
#pragma unroll
        for (int k = 0; k < COUNT; k++) {
            decltype(How::term(values(k, 0), totals)) terms[WIDTH];
            bool hopes = false;
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++) {
                terms[lane] = How::term(values(k, lane), totals);
                hopes |= Entry::may_beat(terms[lane], bound);
            }
            if (!__ballot_sync(~0u, hopes))
                continue;
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++)
                offer(live(k) ? Entry::of(terms[lane], place(k) + lane) : Entry{});
            bound = least.term();
        }
    }

    // Each entry finds its rank by a search in every warp's list, and takes that place in the
    // first.
    __device__ __forceinline__ void merge() {
        __shared__ Entry lists[BLOCK / 32][32 * EACH];
        Entry(*const of_row)[32 * EACH] = lists + threadIdx.x / 32 / WARPS * WARPS;
        int ranks[EACH] = {};
#pragma unroll
        for (int j = 0; j < EACH; j++)
            lists[threadIdx.x / 32][threadIdx.x % 32 * EACH + j] = own[j];
        __syncthreads();
        list = of_row[0];
        if constexpr (WARPS > 1) {
#pragma unroll 4
            for (int e = 0; e < WARPS * EACH; e++) {
                const Entry entry = e % EACH ? own[EACH - 1] : own[0], *other = of_row[e / EACH];
                int above = 0;
#pragma unroll
                for (int step = 16 * EACH; step > 0; step /= 2)
                    above += other[above + step - 1].beats(entry) ? step : 0;
                (e % EACH ? ranks[EACH - 1] : ranks[0]) += above + other[above].beats(entry);
            }
            __syncthreads();
#pragma unroll
            for (int j = 0; j < EACH; j++)
                if (own[j].earliness && ranks[j] < K)
                    of_row[0][ranks[j]] = own[j];
            __syncthreads();
        }
    }

    __device__ __forceinline__ operator Pass<How>() const {
        Pass<How> pass = Pass<How>::empty();
#pragma unroll
        for (int j = 0; j < K; j++)
            pass.state.best[j] = list[j];
        return pass;
    }

    template <typename Totals> __device__ __forceinline__ void publish(Totals &totals) const {
        operator Pass<How>().publish(totals);
    }
};

template <int THREADS, int BLOCK, typename How>
__device__ __forceinline__ void share_in_block(Selection<How, THREADS, BLOCK> &selection) {
    selection.merge();
}

} // namespace gt
