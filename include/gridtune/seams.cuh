// Totals of rows that are packed end to end. A row that lies in several warps' shares is put
// together afterwards, in a fixed order.
#pragma once

#include "walk.cuh"

namespace gt {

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

    // `note` takes a row, a column and their whole total.
    template <typename Values, typename Totals, typename Note>
    __device__ __forceinline__ void add(const Walk<Packed> &walk, Carry<Packed, Pass> &carry,
                                        const Values &at, const Totals &known, Note note) const {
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
                    note(walk.marked[k], walk.column + line, run);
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
                note(head_row, walk.column + line, head);
        }
    }

    // Shares with no tile may follow, so the tail goes just before the share that takes it up.
    __device__ __forceinline__ void leave(const Walk<Packed> &walk,
                                          const Carry<Packed, Pass> &carry) const {
        if (!walk.in_bounds || walk.rank() > 0 || walk.tile >= walk.packing.padded)
            return;
        const Index next = walk.packing.share_of(walk.tile, walk.row);
#pragma unroll
        for (int line = 0; line < LINES; line++)
            tails[slot(walk, next - 1, line)] = carry.of[line];
    }

    // The second share that a row lies in puts all its parts together.
    template <typename Note>
    __device__ __forceinline__ void close(const Walk<Packed> &walk, Note note) const {
        constexpr int EACH = sizeof(Pass) * LINES > 32 ? 1 : 8;
        const Packed &packing = walk.packing;
        if (walk.continued < 0)
            return;
        const Index earlier =
            packing.first_tile(walk.share - 1, packing.first_rows[walk.share - 1]);
        if (packing.start(walk.row) < min(earlier, walk.tile - Packed::TILE))
            return;
        const Index last = packing.share_of(packing.end(walk.row) - 1, walk.row);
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
                        note(walk.row, walk.column + line, total);
                });
        }
    }
};

} // namespace gt
