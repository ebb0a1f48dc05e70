// Rows that are packed end to end. Each warp takes an equal share of the entries, wherever the rows
// end, and finds their rows as it goes.
#pragma once

#include "indexed.cuh"
#include "lengths.cuh"
#include "stages.cuh"

namespace gt {

template <typename T> __device__ __forceinline__ T from_lane(T value, int lane) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned w = 0; w < sizeof words / 4; w++)
        words[w] = __shfl_sync(~0u, words[w], lane);
    memcpy(&value, words, sizeof value);
    return value;
}

// THREADS threads of a warp follow each other along the entries, with ITEMS each, and the others
// lie beside them along the columns, with LINES each. With REVERSE, entries and rows count from the
// end. The entries before the first row are in row -1, and those after the last in row `rows`.
template <int TEAM, int COUNT, int WIDTH, bool REVERSE, typename Number, typename Offset>
struct Packing {
    using Index = Number;
    static constexpr int THREADS = TEAM, ITEMS = COUNT, LINES = WIDTH;
    static constexpr int ACROSS = 32 / THREADS, TILE = THREADS * ITEMS;
    const Offset *offsets;
    long long stride, columns;
    Index rows, entries, padded, span; // the last two are whole tiles: of all, and in a share
    unsigned strips, shares;
    Index *first_rows; // of the shares; they may be anything until the first sweep has checked them

    __device__ __forceinline__ Packing(const Offset *array, long long step, Index row_count,
                                       Index entry_count, long long column_count, unsigned warps,
                                       Room &room)
        : offsets(array), stride(step), columns(column_count), rows(row_count),
          entries(entry_count), padded(parts_of<Index>(entries, TILE) * TILE),
          strips((unsigned)parts_of<long long>(columns, ACROSS * LINES)),
          first_rows(room.take<Index>(warps)) {
        const Index most = strips > 0 && strips < warps ? warps / strips : 1;
        span = (padded > 0 ? parts_of<Index>(padded / TILE, most) : 1) * TILE;
        shares = (unsigned)parts_of(padded, span);
    }

    __device__ __forceinline__ Index given(Index row) const { return (Index)offsets[row * stride]; }
    __device__ __forceinline__ Index own_row(Index row) const {
        return REVERSE ? rows - 1 - row : row;
    }
    __device__ __forceinline__ Index own_entry(Index entry) const {
        return REVERSE ? padded - 1 - entry : entry;
    }
    __device__ __forceinline__ Index start(Index row) const {
        return REVERSE ? padded - given(rows - row) : given(row);
    }
    __device__ __forceinline__ Index end(Index row) const {
        return row < rows ? start(row + 1) : padded + 1;
    }
    __device__ __forceinline__ bool has(Index row) const { return row >= 0 && row < rows; }
    __device__ __forceinline__ unsigned tasks() const {
        return parts_of(shares * strips, blockDim.x / 32);
    }

    // The row of an entry that lies in this one or later. A warp looks for it together.
    __device__ __forceinline__ Index find(Index entry, Index row) const {
        for (Index left = rows - row; left > 0;) {
            const Index step = parts_of<Index>(left, 32), reach = (threadIdx.x % 32 + 1) * step;
            const Index passed =
                step * __popc(__ballot_sync(~0u, reach <= left && start(row + reach) <= entry));
            row += passed;
            left = min(left - passed, step - 1);
        }
        return row;
    }

    // Nothing else runs unless the offsets are in order and in range. It tells of the empty rows,
    // and each other row tells the last share that starts in it, which then need not search.
    template <typename Empty>
    __device__ __forceinline__ void survey(Stages &stages, Guard &guard, Empty empty) const {
        struct Bounds {
            Offset low, next;
        };
        const auto bounds_of = [&](long long row) -> Bounds {
            return {offsets[row * stride], offsets[min<long long>(row + 1, rows) * stride]};
        };
        stages.each<8>(rows + 1ll, bounds_of, [&](long long row, Bounds bounds) {
            const long long low = bounds.low, next = bounds.next;
            if ((low < 0) | (low > next) | (next > entries)) {
                guard.broken = true;
                stages.stop();
            } else if (low < next) {
                const Index head = own_entry(Index(REVERSE ? next - 1 : low)),
                            share = (head + Index(next - low) - 1) / span;
                if (share * span >= head)
                    first_rows[share] = own_row((Index)row);
            } else if (row < rows) {
                empty(own_row((Index)row));
            }
        });
    }
};

// A warp's way through its share, one tile at a time.
template <typename Packed> struct Walk {
    using Index = typename Packed::Index;
    static constexpr int ITEMS = Packed::ITEMS, LINES = Packed::LINES, ACROSS = Packed::ACROSS;
    const Packed &packing;
    unsigned share;
    bool exists, in_bounds; // the share, and this thread's columns; else it repeats the last
    long long column;
    Index tile, limit, low, high; // the last two bound the entries that lie in some row
    Index row;                    // that of the next entry
    Index ends;      // of that row in the first lane, and of the following ones in the others
    Index continued; // the row that began in an earlier share, or -2
    Index first;     // the row of the tile's first entry
    Index rows[ITEMS], marked[ITEMS]; // the second is the same, but only for a row's last entry

    __device__ __forceinline__ Walk(const Packed &all, unsigned task, bool is_first = false)
        : packing(all) {
        const unsigned warp = task * (blockDim.x / 32) + threadIdx.x / 32;
        const long long wanted =
            ((long long)(warp % all.strips) * ACROSS + threadIdx.x % ACROSS) * LINES;
        exists = warp / all.strips < all.shares;
        share = exists ? warp / all.strips : 0;
        in_bounds = exists && wanted < all.columns;
        column = min(wanted, all.columns - LINES);
        tile = share * all.span;
        limit = exists ? min(tile + all.span, all.padded) : 0;
        row = from_lane(all.first_rows[share], 0);
        if (is_first && !(all.has(row) && (all.start(row) <= tile) & (tile < all.start(row + 1)))) {
            row = all.find(tile, -1);
            if (exists && wanted == 0 && rank() == 0)
                all.first_rows[share] = row;
        }
        low = all.given(0), high = all.given(all.rows);
        look_ahead();
        continued = all.has(row) && all.start(row) < tile ? row : -2;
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
