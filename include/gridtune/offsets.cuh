// Rows that are packed end to end. Each warp takes an equal share of the entries, wherever the rows
// end, and a row that lies in several shares is put together afterwards, in a fixed order.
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

    __device__ __forceinline__ Packing(const Offset *array, long long step, Index row_count,
                                       Index entry_count, long long column_count, unsigned warps)
        : offsets(array), stride(step), columns(column_count), rows(row_count),
          entries(entry_count), padded(parts_of<Index>(entries, TILE) * TILE),
          strips((unsigned)parts_of<long long>(columns, ACROSS * LINES)) {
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

    // Nothing else runs unless the offsets are in order and in range.
    __device__ __forceinline__ void survey(Stages &stages, Guard &guard) const {
        const auto is_sound = [&](long long row) {
            const long long low = offsets[row * stride],
                            next = offsets[min<long long>(row + 1, rows) * stride];
            return (low >= 0) & (low <= next) & (next <= entries);
        };
        stages.each<8>(rows + 1ll, is_sound, [&](long long, bool sound) {
            if (!sound) {
                guard.broken = true;
                stages.stop();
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
    Index row,
        ends; // that of the next entry, and the end of the row that is this lane's number later
    Index continued;                  // the row that began in an earlier share, or -2
    Index first;                      // the row of the tile's first entry
    Index rows[ITEMS], marked[ITEMS]; // the second is the same, but only for a row's last entry

    __device__ __forceinline__ Walk(const Packed &all, unsigned task) : packing(all) {
        const unsigned warp = task * (blockDim.x / 32) + threadIdx.x / 32;
        const long long wanted =
            ((long long)(warp % all.strips) * ACROSS + threadIdx.x % ACROSS) * LINES;
        exists = warp / all.strips < all.shares;
        share = exists ? warp / all.strips : 0;
        in_bounds = exists && wanted < all.columns;
        column = min(wanted, all.columns - LINES);
        tile = share * all.span;
        limit = exists ? min(tile + all.span, all.padded) : 0;
        row = all.find(tile, -1);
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

// One pass's totals since the last end of a row, on their way from tile to tile.
template <typename Packed, typename Pass> struct Carry {
    static constexpr int LINES = Packed::LINES, ACROSS = Packed::ACROSS, THREADS = Packed::THREADS;
    Pass of[LINES], aside[LINES];
    unsigned turns = 0, stretches = 0;

    __device__ __forceinline__ Carry() {
#pragma unroll
        for (int line = 0; line < LINES; line++)
            of[line] = aside[line] = Pass::empty();
    }

    // Comes before a tile. Until the whole total is needed, ever longer stretches of it are put
    // aside, so that a term meets about the root of their number in roundings, and not all.
    __device__ __forceinline__ void prepare(bool needed) {
        if (needed ? stretches > 0 : ++turns > stretches) {
#pragma unroll
            for (int line = 0; line < LINES; line++) {
                const Pass all = joined(aside[line], of[line]);
                of[line] = Pass::either(needed, all, Pass::empty());
                aside[line] = Pass::either(needed, Pass::empty(), all);
            }
            turns = 0;
            stretches = needed ? 0 : stretches + 1;
        }
    }

    // What comes before this thread's terms, given those after its last end of a row.
    static __device__ __forceinline__ Pass pass_on(Pass run, bool closed, Pass &carried) {
        const int lane = threadIdx.x % 32;
        const unsigned closers = THREADS > 1 ? __ballot_sync(~0u, closed) & ~0u >> (31 - lane) : 0;
        const int reach = lane - (31 - __clz(closers | 1)) / ACROSS * ACROSS;
#pragma unroll
        for (int distance = ACROSS; distance < 32; distance *= 2)
            run = Pass::either(distance <= reach,
                               joined(from_lane(run, (lane - distance) & 31), run), run);
        const Pass passed = THREADS > 1 ? from_lane(run, (lane - ACROSS) & 31) : run;
        const Pass before = Pass::either(lane < ACROSS, carried, passed);
        carried = THREADS > 1 ? from_lane(run, 32 - ACROSS + lane % ACROSS) : run;
        return before;
    }

    // For a tile within one row. Only the first thread along the entries gets the sum.
    template <int ITEMS, typename Term> __device__ __forceinline__ void extend(Term term) {
#pragma unroll
        for (int line = 0; line < LINES; line++) {
            Pass run = term(0, line);
#pragma unroll
            for (int k = 1; k < ITEMS; k++)
                run = joined(run, term(k, line));
#pragma unroll
            for (int distance = ACROSS; distance < 32; distance *= 2)
                run = joined(run, from_lane_xor(run, distance));
            of[line] = joined(of[line], run);
        }
    }

    // `visit` gets each item's total of its row so far, with the item's own term and without.
    template <int ITEMS, typename Closes, typename Term, typename Visit>
    __device__ __forceinline__ void scan(Closes closes, Term term, Visit visit) {
#pragma unroll
        for (int line = 0; line < LINES; line++) {
            Pass terms[ITEMS],
                run = Pass::either(threadIdx.x % 32 < ACROSS, of[line], Pass::empty());
            bool closed = false;
#pragma unroll
            for (int k = 0; k < ITEMS; k++) {
                terms[k] = term(k, line);
                run = Pass::either(closes(k), Pass::empty(), joined(run, terms[k]));
                closed |= closes(k);
            }
            Pass before = pass_on(run, closed, of[line]);
#pragma unroll
            for (int k = 0; k < ITEMS; k++) {
                const Pass after = joined(before, terms[k]);
                visit(k, line, after, before);
                before = Pass::either(closes(k), Pass::empty(), after);
            }
        }
    }
};

// The two totals that a pass leaves for each share and column: `heads` of the row that it went on
// with, and `tails` of the row that it left open. For a scan, a head is instead what came before.
template <typename Packed, typename Pass, bool RUNNING> struct Seams {
    using Index = typename Packed::Index;
    static constexpr int ITEMS = Packed::ITEMS, LINES = Packed::LINES;
    Pass *heads, *tails;

    __device__ __forceinline__ Seams(Room &room, unsigned warps)
        : heads(room.take<Pass>(warps * Packed::ACROSS * LINES)),
          tails(room.take<Pass>(warps * Packed::ACROSS * LINES)) {}

    static __device__ __forceinline__ long long slot(const Walk<Packed> &walk, Index share,
                                                     int line) {
        return share * walk.packing.columns + walk.column + line;
    }

    template <typename Values, typename Totals>
    static __device__ __forceinline__ auto terms_of(const Walk<Packed> &walk,
                                                    const Values (&at)[ITEMS][LINES],
                                                    const Totals (&known)[ITEMS][LINES]) {
        return [&](int k, int line) {
            Pass term = Pass::empty();
            term.add_element(at[k][line], known[k][line], true, walk.entry(k));
            return term;
        };
    }

    __device__ __forceinline__ Carry<Packed, Pass> resume(const Walk<Packed> &walk) const {
        Carry<Packed, Pass> carry;
#pragma unroll
        for (int line = 0; line < LINES; line++)
            if (walk.continued >= 0)
                carry.of[line] = heads[slot(walk, walk.share, line)];
        return carry;
    }

    // Tells each element of the tile its running totals.
    template <typename Values, typename Totals>
    static __device__ __forceinline__ void
    redo(const Walk<Packed> &walk, Carry<Packed, Pass> &carry, const Values &at, Totals &known) {
        carry.template scan<ITEMS>([&](int k) { return walk.closes(k); }, terms_of(walk, at, known),
                                   [&](int k, int line, const Pass &after, const Pass &before) {
                                       after.publish(known[k][line], before);
                                   });
    }

    // `noted` gives the totals of a row and a column.
    template <typename Values, typename Totals, typename Noted>
    __device__ __forceinline__ void add(const Walk<Packed> &walk, Carry<Packed, Pass> &carry,
                                        const Values &at, const Totals &known, Noted noted) const {
        carry.prepare(walk.ends_a_row() || walk.tile + Packed::TILE >= walk.limit);
        const auto term = terms_of(walk, at, known);
        if (!walk.ends_a_row())
            return carry.template extend<ITEMS>(term);
        const bool stores = !RUNNING && walk.in_bounds;
#pragma unroll
        for (int line = 0; line < LINES; line++) {
            Pass run = Pass::empty(), head = run; // the second lacks what came before this thread
            Index head_row = -2;
#pragma unroll
            for (int k = 0; k < ITEMS; k++) {
                const bool closes = walk.closes(k), is_head = head_row == -2;
                run = joined(run, term(k, line));
                if (stores && closes && !is_head)
                    run.publish(noted(walk.marked[k], walk.column + line));
                head = Pass::either(is_head, run, head);
                head_row = closes && is_head ? walk.marked[k] : head_row;
                run = Pass::either(closes, Pass::empty(), run);
            }
            const bool closed = head_row != -2;
            run = Pass::either(walk.rank() == 0 && !closed, joined(carry.of[line], run), run);
            head = joined(carry.pass_on(run, closed, carry.of[line]), head);
            if (stores && head_row >= 0 && head_row == walk.continued)
                heads[slot(walk, walk.share, line)] = head;
            else if (stores && head_row >= 0)
                head.publish(noted(head_row, walk.column + line));
        }
    }

    __device__ __forceinline__ void leave(const Walk<Packed> &walk,
                                          const Carry<Packed, Pass> &carry) const {
#pragma unroll
        for (int line = 0; line < LINES; line++)
            if (walk.in_bounds && walk.rank() == 0 && walk.packing.shares > 1)
                tails[slot(walk, walk.share, line)] = carry.of[line];
    }

    // The second share that a row lies in puts all its parts together.
    template <typename Noted>
    __device__ __forceinline__ void close(const Walk<Packed> &walk, Noted noted) const {
        constexpr int EACH = sizeof(Pass) * LINES > 32 ? 1 : 8;
        const Packed &packing = walk.packing;
        if (walk.continued < 0 || packing.start(walk.row) < walk.tile - packing.span)
            return;
        const Index last = (packing.end(walk.row) - 1) / packing.span;
        Carry<Packed, Pass> carry;
        for (Index start = walk.share - 1; start <= last; start += Packed::THREADS * EACH) {
            const Index first = start + walk.rank() * EACH;
            carry.prepare(RUNNING || start + Packed::THREADS * EACH > last);
            carry.template scan<EACH>(
                [](int) { return false; },
                [&](int k, int line) {
                    const Pass *const parts = first + k < last ? tails : heads;
                    return first + k < last + !RUNNING ? parts[slot(walk, first + k, line)]
                                                       : Pass::empty();
                },
                [&](int k, int line, const Pass &total, const Pass &before) {
                    if (RUNNING && walk.in_bounds && first + k >= walk.share && first + k <= last)
                        heads[slot(walk, first + k, line)] = before;
                    if (!RUNNING && walk.in_bounds && first + k == last)
                        total.publish(noted(walk.row, walk.column + line));
                });
        }
    }
};

} // namespace gt
