// A warp's way through its share of packed rows, one tile at a time. It finds the rows as it goes.
#pragma once

#include "offsets.cuh"

namespace gt {

template <typename Packed> struct Walk {
    using Index = typename Packed::Index;
    static constexpr int ITEMS = Packed::ITEMS, LINES = Packed::LINES, ACROSS = Packed::ACROSS;
    const Packed &packing;
    unsigned share;
    bool in_bounds; // the share has tiles, and this thread has columns; else it repeats the last
    long long column;
    Index bound;       // the first step after the share
    Index tile, limit; // the second is the share's end, unless further rows end before it
    Index low, high;   // these bound the entries that lie in some row
    Index row;         // that of the next entry
    Index ends;        // of that row in the first lane, and of the following ones in the others
    Index continued;   // the row that began in an earlier share, or -2
    Index first;       // the row of the tile's first entry
    Index rows[ITEMS], marked[ITEMS]; // the second is the same, but only for a row's last entry

    __device__ __forceinline__ Walk(const Packed &all, unsigned task, bool is_first = false)
        : packing(all) {
        const unsigned warp = task * (blockDim.x / 32) + threadIdx.x / 32;
        const long long wanted =
            ((long long)(warp % all.strips) * ACROSS + threadIdx.x % ACROSS) * LINES;
        const bool exists = warp / all.strips < all.shares;
        share = exists ? warp / all.strips : 0;
        bound = exists ? (share + 1) * all.span : 0;
        column = min(wanted, all.columns - LINES);
        row = from_lane(all.first_rows[share], 0);
        if (is_first) {
            row = all.check_first_row(share, row);
            if (exists && wanted == 0 && rank() == 0)
                all.first_rows[share] = row;
        }
        tile = all.first_tile(share, row);
        low = all.given(0), high = all.given(all.rows);
        look_ahead();
        if (const int passed = __popc(__ballot_sync(~0u, ends <= tile))) {
            row = passed < 32 ? row + passed : all.find(tile, row + 32);
            look_ahead();
        }
        in_bounds = goes_on() && wanted < all.columns;
        continued = goes_on() && all.has(row) && all.start(row) < tile ? row : -2;
    }

    static __device__ __forceinline__ int rank() { return threadIdx.x % 32 / ACROSS; }
    __device__ __forceinline__ bool goes_on() const { return tile < limit; }
    __device__ __forceinline__ void step() { tile += Packed::TILE; }
    __device__ __forceinline__ Index entry(int k) const {
        return packing.own_entry(tile + rank() * ITEMS + k);
    }
    // The same two tiles later, or the last one.
    __device__ __forceinline__ long long coming(int k) const {
        return min<Index>(
            packing.own_entry(min<Index>(tile + 2 * Packed::TILE, limit - Packed::TILE) +
                              rank() * ITEMS + k),
            packing.entries - 1);
    }
    __device__ __forceinline__ bool is_outside(Index own) const { return own < low || own >= high; }
    __device__ __forceinline__ bool is_whole() const {
        return !is_outside(packing.own_entry(tile)) &&
               !is_outside(packing.own_entry(tile + Packed::TILE - 1));
    }
    __device__ __forceinline__ bool ends_a_row() const { return row != first; }
    __device__ __forceinline__ bool closes(int k) const { return marked[k] >= first; }
    __device__ __forceinline__ void look_ahead() {
        ends = packing.end(min<Index>(row + threadIdx.x % 32, packing.rows));
        const Index tiles = bound - min(bound, packing.steps_to(0, row));
        limit = min(tiles, packing.padded / Packed::TILE) * Packed::TILE;
    }

    // A warp's marks have a place for each entry of a tile. Rows only grow, so old marks can stay.
    struct alignas(16) Marks {
        Index of[Packed::TILE];
    };

    static __device__ __forceinline__ void clear(Marks &marks) {
        for (int place = threadIdx.x % 32; place < Packed::TILE; place += 32)
            marks.of[place] = -2;
        __syncwarp();
    }

    // The rows that end in this tile mark their last entries, 32 rows at a time.
    __device__ __forceinline__ void mark(Marks &marks) {
        const int lane = threadIdx.x % 32;
        const Index stop = tile + Packed::TILE;
        for (Index reached = tile, passed = 32;
             passed == 32 && (passed = __popc(__ballot_sync(~0u, ends <= stop)));) {
            const Index starts = from_lane(ends, (lane - 1) & 31),
                        last = from_lane(ends, (int)passed - 1);
            if (ends <= stop && ends > (lane ? starts : reached))
                marks.of[ends - 1 - tile] = row + lane;
            row = passed == 32 && last == reached ? packing.find(last, row + 32) : row + passed;
            reached = last;
            look_ahead();
        }
    }

    __device__ __forceinline__ void find_rows(Marks &marks) {
        first = row;
        mark(marks);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            rows[k] = row, marked[k] = -2;
        if (!ends_a_row())
            return;
        __syncwarp();
        Index own = -2;
#pragma unroll
        for (int k = ITEMS; k-- > 0;) {
            marked[k] = marks.of[rank() * ITEMS + k];
            own = closes(k) ? marked[k] : own;
        }
        __syncwarp();
        Index next = row;
        if constexpr (Packed::THREADS > 1) {
            const unsigned later =
                __ballot_sync(~0u, own >= first) & ~1u << (rank() * ACROSS + ACROSS - 1);
            const Index theirs = from_lane(own, (__ffs(later) - 1) & 31);
            next = later ? theirs : row;
        }
#pragma unroll
        for (int k = ITEMS; k-- > 0;)
            rows[k] = next = closes(k) ? marked[k] : next;
    }
};

} // namespace gt
