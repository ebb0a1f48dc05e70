// Rows that are packed end to end, and how they are shared out. Each warp takes an equal number of
// steps, wherever the rows end. A step is a tile of entries, or the ends of ROWS_IN_STEP rows.
#pragma once

#include "indexed.cuh"
#include "lengths.cuh"
#include "stages.cuh"

namespace gt {

// THREADS threads of a warp follow each other along the entries, with ITEMS each, and the others
// lie beside them along the columns, with LINES each. With REVERSE, entries and rows count from the
// end. The entries before the first row are in row -1, and those after the last in row `rows`.
template <int TEAM, int COUNT, int WIDTH, bool REVERSE, typename Number, typename Offset>
struct Packing {
    using Index = Number;
    static constexpr int THREADS = TEAM, ITEMS = COUNT, LINES = WIDTH;
    static constexpr int ACROSS = 32 / THREADS, TILE = THREADS * ITEMS, ROWS_IN_STEP = 64;
    const Offset *offsets;
    long long stride, columns;
    Index rows, entries, padded; // the last is whole tiles
    Index span;                  // a share's steps, among which there may be no tile
    unsigned strips, shares;
    Index
        *first_rows; // of the shares' first steps; anything until the first sweep has checked them

    __device__ __forceinline__ Packing(const Offset *array, long long step, Index row_count,
                                       Index entry_count, long long column_count, unsigned warps,
                                       Room &room)
        : offsets(array), stride(step), columns(column_count), rows(row_count),
          entries(entry_count), padded(parts_of<Index>(entries, TILE) * TILE),
          strips((unsigned)parts_of<long long>(columns, ACROSS * LINES)),
          first_rows(room.take<Index>(warps)) {
        const Index most = strips > 0 && strips < warps ? warps / strips : 1;
        const Index steps = steps_to(padded, rows);
        span = steps > 0 ? parts_of(steps, most) : 1;
        shares = (unsigned)parts_of(steps, span);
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

    // The steps before the tile that holds this entry, if that tile starts in this row.
    static __device__ __forceinline__ Index steps_to(Index entry, Index row) {
        return Index((entry + 0u) / TILE + (row + 1u) / ROWS_IN_STEP); // unsigned, for plain shifts
    }
    // The steps that fall in the rows before this one, which starts at this entry.
    static __device__ __forceinline__ Index steps_before(Index row, Index entry) {
        return steps_to(entry + TILE - 1, row);
    }
    __device__ __forceinline__ Index share_of(Index entry, Index row) const {
        return steps_to(entry, row) / span;
    }
    // The share's first tile, or the next one's if it has none, from the row of its first step.
    __device__ __forceinline__ Index first_tile(Index share, Index row) const {
        return min(share * span - steps_to(0, row), parts_of<Index>(end(row), TILE)) * TILE;
    }

    // The last row from this one on for which `holds` is true. A warp looks for it together.
    template <typename Holds> __device__ __forceinline__ Index last(Index row, Holds holds) const {
        for (Index left = rows - row; left > 0;) {
            const Index step = parts_of<Index>(left, 32), reach = (threadIdx.x % 32 + 1) * step;
            const Index passed =
                step * __popc(__ballot_sync(~0u, reach <= left && holds(row + reach)));
            row += passed;
            left = min(left - passed, step - 1);
        }
        return row;
    }

    // The row of an entry that lies in this one or later.
    __device__ __forceinline__ Index find(Index entry, Index row) const {
        return last(row, [&](Index other) { return start(other) <= entry; });
    }

    // The row of a share's first step, which may well be the one that is told.
    __device__ __forceinline__ Index check_first_row(Index share, Index told) const {
        const auto is_begun = [&](Index row) {
            return steps_before(row, start(row)) <= share * span;
        };
        return has(told) && is_begun(told) & !is_begun(told + 1) ? told : last(-1, is_begun);
    }

    // Nothing else runs unless the offsets are in order and in range. It tells of the empty rows,
    // and each row tells the last share that starts in it, which then need not search.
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
            } else if (row < rows) {
                const Index own = own_row((Index)row), head = Index(REVERSE ? padded - next : low);
                const Index before = steps_before(own, head),
                            after = steps_before(own + 1, head + Index(next - low));
                if (before < after && (after - 1) / span * span >= before)
                    first_rows[(after - 1) / span] = own;
                if (low == next)
                    empty(own);
            }
        });
    }
};

} // namespace gt
