// Scans, and totals of rows that lie side by side.
#pragma once

#include "totals.cuh"

namespace gt {

// THREADS threads scan their totals by swapping with ever further partners. Each ends with the
// total of the threads before it, and with that of all. The order is fixed, so every run rounds
// alike.
template <int THREADS, bool REVERSE, typename Pass, int COUNT, typename Swap>
__device__ __forceinline__ void butterfly(int row_tid, Pass (&before)[COUNT], Pass (&all)[COUNT],
                                          Swap swap) {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        before[i] = Pass::empty();
#pragma unroll
    for (int distance = 1; distance < THREADS; distance *= 2) {
        const bool follows = (row_tid & distance) != 0 ? !REVERSE : REVERSE;
        Pass others[COUNT];
        swap(all, others, distance);
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            before[i] = Pass::either(follows, joined(others[i], before[i]), before[i]);
            all[i] = joined(Pass::either(follows, others[i], all[i]),
                            Pass::either(follows, all[i], others[i]));
        }
    }
}

// A team is the threads that share a row. Each holds RUNS runs of STEPS elements that follow each
// other there, and works on LINES rows at once. `scan` turns the total of each run into that of all
// before it in the tile, and gives the tile's own.
// Here a run is a vector. A warp takes one stretch of the tile, vector by vector.
template <int TEAM, int BLOCK, int VECTORS, int WIDTH> struct AlongVectors {
    static constexpr int THREADS = TEAM, LINES = 1, RUNS = VECTORS, STEPS = WIDTH;
    static __device__ constexpr int k(int run, int) { return run; }
    static __device__ constexpr int lane(int, int step) { return step; }
    static __device__ constexpr int line(int) { return 0; }

    template <bool REVERSE, typename Pass, int COUNT>
    static __device__ __forceinline__ void scan(Pass (&runs)[COUNT], Pass (&all)[1]) {
        const auto shuffle = [](Pass(&mine)[1], Pass(&other)[1], int distance) {
            other[0] = from_lane_xor(mine[0], distance);
        };
        Pass before[1];
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            Pass &run = runs[REVERSE ? COUNT - 1 - i : i], of_warp[] = {run};
            butterfly<(THREADS < 32 ? THREADS : 32), REVERSE>(threadIdx.x, before, of_warp,
                                                              shuffle);
            run = i == 0 ? before[0] : joined(all[0], before[0]);
            all[0] = i == 0 ? of_warp[0] : joined(all[0], of_warp[0]);
        }
        if constexpr (THREADS > 32) {
            constexpr int WARPS = THREADS / 32;
            __shared__ Pass of_warps[BLOCK / 32];
            const int warp = threadIdx.x / 32;
            __syncthreads();
            if (threadIdx.x % 32 == 0)
                of_warps[warp] = all[0];
            __syncthreads();
            all[0] = of_warps[warp - warp % WARPS + threadIdx.x % WARPS];
            butterfly<WARPS, REVERSE>(threadIdx.x, before, all, shuffle);
            const Pass earlier = from_lane_xor(before[0], (threadIdx.x ^ warp) % WARPS);
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                runs[i] = joined(earlier, runs[i]);
        }
    }
};

template <int BYTES, int ROUNDED = 1024> __device__ __forceinline__ void *shared_room() {
    if constexpr (BYTES != ROUNDED) { // so that passes of about one size share theirs
        return shared_room<(BYTES < ROUNDED ? ROUNDED : BYTES),
                           (BYTES < ROUNDED ? 1 : 2) * ROUNDED>();
    } else {
        __shared__ __align__(32) char room[BYTES];
        return room;
    }
}

// Here each lane of the vectors is a row of its own, and a run is that lane of all a thread's
// vectors.
template <int TEAM, int BLOCK, int VECTORS, int WIDTH> struct AcrossVectors {
    static constexpr int THREADS = TEAM, LINES = WIDTH, RUNS = WIDTH, STEPS = VECTORS;
    static __device__ constexpr int k(int, int step) { return step; }
    static __device__ constexpr int lane(int run, int) { return run; }
    static __device__ constexpr int line(int lane) { return lane; }

    // Gives each thread its team's totals. Those of one warp meet first, where they can.
    template <typename Pass> static __device__ __forceinline__ void share(Pass (&all)[WIDTH]) {
        constexpr int ACROSS = BLOCK / THREADS, IN_WARP = 32 % ACROSS ? 1 : 32 / ACROSS;
        constexpr int GROUPS = THREADS / IN_WARP, FIT = 16384 / (GROUPS * ACROSS * sizeof(Pass));
        constexpr int AT_ONCE = FIT < 1 ? 1 : FIT < WIDTH ? FIT : WIDTH, LINE = AT_ONCE * ACROSS;
        const int row_tid = threadIdx.x / ACROSS;
        Pass before[WIDTH];
        butterfly<IN_WARP, false>(row_tid, before, all,
                                  [](Pass(&mine)[WIDTH], Pass(&others)[WIDTH], int distance) {
#pragma unroll
                                      for (int i = 0; i < WIDTH; i++)
                                          others[i] = from_lane_xor(mine[i], distance * ACROSS);
                                  });
        if constexpr (GROUPS > 1)
#pragma unroll
            for (int start = 0; start < WIDTH; start += AT_ONCE) {
                Pass *const room = (Pass *)shared_room<GROUPS * LINE * sizeof(Pass)>();
                __syncthreads();
#pragma unroll
                for (int i = 0; i < AT_ONCE; i++)
                    if (row_tid % IN_WARP == 0)
                        room[row_tid / IN_WARP * LINE + i * ACROSS + threadIdx.x % ACROSS] =
                            all[min(start + i, WIDTH - 1)];
#pragma unroll 1
                for (int half = GROUPS / 2 * LINE; half >= LINE; half /= 2) {
                    __syncthreads();

#pragma unroll 1
                    for (int at = threadIdx.x; at < half; at += BLOCK)
                        room[at] = joined(room[at], room[at + half]);
                }
                __syncthreads();
#pragma unroll
                for (int i = start; i < start + AT_ONCE && i < WIDTH; i++)
                    all[i] = room[(i - start) * ACROSS + threadIdx.x % ACROSS];
            }
    }

    // A lane of all the vectors is one run of its row, which is less work than as many elements.
    // A fold gains nothing by that, and after the branch a store would work out its terms again.
    template <typename Pass, typename Values, typename Totals, typename Live, typename Place>
    static __device__ __forceinline__ void
    add(Pass (&of)[WIDTH], Values values, const Totals (&totals)[WIDTH], Live live, Place place) {
        if constexpr (Pass::FOLDS) {
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++) {
                Pass run = Pass::empty();
#pragma unroll
                for (int k = 0; k < VECTORS; k++)
                    run.add_element(values(k, lane), totals[lane], live(k), place(k));
                of[lane].join(run);
            }
        } else if (live(VECTORS - 1)) {
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++)
                of[lane].template add_vector<VECTORS>([&](int, int k) { return values(k, lane); },
                                                      0, totals[lane], true, {place(0), THREADS});
        } else {
#pragma unroll
            for (int k = 0; k + 1 < VECTORS; k++)
#pragma unroll
                for (int lane = 0; lane < WIDTH; lane++)
                    of[lane].add_element(values(k, lane), totals[lane], live(k), place(k));
        }
    }

    template <bool REVERSE, typename Pass>
    static __device__ __forceinline__ void scan(Pass (&runs)[WIDTH], Pass (&all)[WIDTH]) {
        constexpr int ACROSS = BLOCK / THREADS, FIT = 16384 / (BLOCK * sizeof(Pass));
        constexpr int AT_ONCE = FIT < 1 ? 1 : FIT < WIDTH ? FIT : WIDTH;
        const int row_tid = threadIdx.x / ACROSS;
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            all[i] = runs[i];
        butterfly<THREADS, REVERSE>(
            row_tid, runs, all, [&](Pass(&mine)[WIDTH], Pass(&others)[WIDTH], int distance) {
                if (32 % (2 * distance * ACROSS) == 0) { // the partner is in this warp
#pragma unroll
                    for (int i = 0; i < WIDTH; i++)
                        others[i] = from_lane_xor(mine[i], distance * ACROSS);
                    return;
                }
                Pass *const room =
                    (Pass *)shared_room<AT_ONCE * BLOCK * sizeof(Pass)>() + threadIdx.x;
#pragma unroll
                for (int start = 0; start < WIDTH; start += AT_ONCE) {
                    __syncthreads();
#pragma unroll
                    for (int i = start; i < start + AT_ONCE && i < WIDTH; i++)
                        room[(i - start) * BLOCK] = mine[i];
                    __syncthreads();
#pragma unroll
                    for (int i = start; i < start + AT_ONCE && i < WIDTH; i++)
                        others[i] =
                            room[(i - start) * BLOCK + ((row_tid ^ distance) - row_tid) * ACROSS];
                }
            });
    }
};

// Here a thread has VECTORS vectors in each of several rows.
template <int TEAM, int BLOCK, int VECTORS, int WIDTH, int ROWS> struct SeveralRows {
    static constexpr int LINES = ROWS;

    template <typename Pass> struct Together {
        Pass of[LINES];

        template <int LANES, bool WHOLE> __device__ __forceinline__ void share() {
#pragma unroll
            for (int line = 0; line < LINES; line++)
                of[line].template share<LANES, WHOLE>();
        }
    };

    template <typename Pass> static __device__ __forceinline__ void share(Pass (&all)[LINES]) {
        share_in_block<TEAM, BLOCK>((Together<Pass> &)all);
    }

    template <typename Pass, typename Values, typename Totals, typename Live, typename Place>
    static __device__ __forceinline__ void
    add(Pass (&of)[LINES], Values values, const Totals (&totals)[LINES], Live live, Place place) {
#pragma unroll
        for (int k = 0; k < LINES * VECTORS; k++)
            of[k / VECTORS].template add_vector<WIDTH>(values, k, totals[k / VECTORS], live(k),
                                                       {(long long)place(k)});
    }
};

// A total for each row that a thread works on.
template <typename Team, typename Pass> struct Lines {
    Pass of[Team::LINES];

    __device__ __forceinline__ Lines() {
#pragma unroll
        for (int line = 0; line < Team::LINES; line++)
            of[line] = Pass::empty();
    }

    static __device__ __forceinline__ Lines empty() {
        return {};
    }

    template <int, int, typename Values, typename Totals, typename Live, typename Place>
    __device__ __forceinline__ void add(Values values, const Totals &totals, Live live,
                                        Place place) {
        Team::add(of, values, totals, live, place);
    }

    __device__ __forceinline__ void join(const Lines &later) {
#pragma unroll
        for (int line = 0; line < Team::LINES; line++)
            of[line].join(later.of[line]);
    }

    // The totals of the whole team, in the order of its threads.
    __device__ __forceinline__ Lines shared() const {
        Lines mine = *this, all;
        Team::template scan<false>(mine.of, all.of);
        return all;
    }

    template <typename Totals>
    __device__ __forceinline__ void publish(Totals (&totals)[Team::LINES]) const {
#pragma unroll
        for (int line = 0; line < Team::LINES; line++)
            of[line].publish(totals[line]);
    }
};

// A tile in the midst of a scan. Once it is made, `all` is its total.
template <typename Team, typename Pass, bool REVERSE> struct Scan {
    Pass terms[Team::RUNS][Team::STEPS], runs[Team::RUNS];
    Lines<Team, Pass> all;

    static __device__ constexpr int step(int i) { return REVERSE ? Team::STEPS - 1 - i : i; }

    template <typename Term> __device__ __forceinline__ Scan(Term term) {
#pragma unroll
        for (int run = 0; run < Team::RUNS; run++)
#pragma unroll
            for (int i = 0; i < Team::STEPS; i++) {
                terms[run][i] = Pass::empty();
                term(terms[run][i], Team::k(run, step(i)), Team::lane(run, step(i)));
                runs[run] = i == 0 ? terms[run][0] : joined(runs[run], terms[run][i]);
            }
        Team::template scan<REVERSE>(runs, all.of);
    }

    // Tells each element its running totals, given that of all tiles before this one.
    template <typename Totals, int VECTORS, int WIDTH>
    __device__ __forceinline__ void publish(const Lines<Team, Pass> &carry,
                                            Totals (&known)[VECTORS][WIDTH]) const {
#pragma unroll
        for (int run = 0; run < Team::RUNS; run++) {
            Pass before = joined(carry.of[Team::line(run)], runs[run]);
#pragma unroll
            for (int i = 0; i < Team::STEPS; i++) {
                const Pass after = joined(before, terms[run][i]);
                after.publish(known[Team::k(run, step(i))][Team::lane(run, step(i))], before);
                before = after;
            }
        }
    }
};

} // namespace gt
