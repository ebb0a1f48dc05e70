// How values meet in an array in a fixed order. A first kernel leaves them in the workspace, as a
// table in which all the columns of an entry go to one key. A second sorts the entries by their
// keys, and combines each run of equal ones.
#pragma once

#include "indexed.cuh"
#include "stages.cuh"

namespace gt {

constexpr int SORT_BLOCK = 256, SORT_DIGITS = 256, SORT_TILES = 256;
constexpr int SORT_EACH = 8, SORT_ROUND = SORT_BLOCK * SORT_EACH;

// Keys, and for each the entry that it came from; or with no `order`, the entry at its own place.
struct Keys {
    unsigned *keys, *order;

    __device__ __forceinline__ unsigned entry(unsigned i) const { return order ? order[i] : i; }
};

// One pass of a stable radix sort, by the byte at `shift`. A block takes a tile of the keys.
struct RadixPass {
    Keys from, to;
    unsigned count, span, shift;
    unsigned *counts; // of each digit in each tile

    __device__ __forceinline__ unsigned tiles() const { return parts_of(count, span); }
    __device__ __forceinline__ unsigned end(unsigned tile) const {
        return min(count, (tile + 1) * span);
    }

    __device__ __forceinline__ void count_tile(unsigned tile) const {
        __shared__ unsigned own[SORT_DIGITS];
        own[threadIdx.x] = 0;
        __syncthreads();
#pragma unroll SORT_EACH
        for (unsigned i = tile * span + threadIdx.x; i < end(tile); i += SORT_BLOCK)
            atomicAdd(&own[(from.keys[i] >> shift) % SORT_DIGITS], 1u);
        __syncthreads();
        counts[tile * SORT_DIGITS + threadIdx.x] = own[threadIdx.x];
    }

    // Where the tile's first key with this thread's digit goes.
    __device__ __forceinline__ unsigned first_place(unsigned tile) const {
        __shared__ unsigned totals[SORT_DIGITS];
        unsigned place = 0, total = 0;
#pragma unroll 8
        for (unsigned other = 0; other < tiles(); other++) {
            place = other == tile ? total : place;
            total += counts[other * SORT_DIGITS + threadIdx.x];
        }
        totals[threadIdx.x] = total;
        __syncthreads();
        for (unsigned digit = 0; digit < threadIdx.x; digit++)
            place += totals[digit];
        return place;
    }

    __device__ __forceinline__ void move_tile(unsigned tile) const {
        __shared__ unsigned of_warps[SORT_BLOCK / 32][SORT_DIGITS + 1];
        const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
        unsigned place = first_place(tile);
        for (unsigned round = tile * span; round < end(tile); round += SORT_ROUND) {
            const unsigned first = round + warp * 32 * SORT_EACH + lane;
            const auto live = [&](int k) { return first + 32 * k < end(tile); };
            unsigned keys[SORT_EACH], entries[SORT_EACH], ranks[SORT_EACH];
            __syncthreads();
#pragma unroll
            for (int k = 0; k < SORT_EACH; k++) {
                of_warps[k][threadIdx.x] = 0;
                keys[k] = live(k) ? from.keys[first + 32 * k] : 0;
                entries[k] = live(k) ? from.entry(first + 32 * k) : 0;
            }
            static_assert(SORT_EACH == SORT_BLOCK / 32, "that loop clears a row for each warp");
            __syncthreads();
#pragma unroll
            for (int k = 0; k < SORT_EACH; k++) {
                const unsigned digit = live(k) ? (keys[k] >> shift) % SORT_DIGITS : SORT_DIGITS;
                const unsigned peers = __match_any_sync(~0u, digit);
                ranks[k] = of_warps[warp][digit] + __popc(peers & ((1u << lane) - 1));
                __syncwarp();
                if (peers >> lane == 1)
                    of_warps[warp][digit] = ranks[k] + 1;
                __syncwarp();
            }
            __syncthreads();
            for (int other = 0; other < SORT_BLOCK / 32; other++) {
                const unsigned own = of_warps[other][threadIdx.x];
                of_warps[other][threadIdx.x] = place;
                place += own;
            }
            __syncthreads();
#pragma unroll
            for (int k = 0; k < SORT_EACH; k++)
                if (live(k)) {
                    const unsigned at = of_warps[warp][(keys[k] >> shift) % SORT_DIGITS] + ranks[k];
                    to.keys[at] = keys[k];
                    to.order[at] = entries[k];
                }
        }
    }
};

// Sorted entries are combined in chunks. The first and the last run of a chunk may go on in its
// neighbours, so they become entries of the next level, until one chunk has them all.
template <typename Value, typename Op> struct SortedLevel {
    static constexpr unsigned CHUNK = 32, AT_ONCE = 8;
    Keys sorted;
    unsigned count, nowhere;
    long long columns;
    Value *values, *next_values;
    unsigned *next_keys;

    __device__ __forceinline__ bool is_last() const { return count <= CHUNK; }
    __device__ __forceinline__ unsigned chunks() const { return parts_of(count, CHUNK); }

    __device__ __forceinline__ void ascend() {
        count = 2 * chunks();
        sorted = {next_keys, nullptr};
        values = next_values;
        next_keys += count;
        next_values += count * columns;
    }

    // `place_of` gives the column's element for a key.
    template <typename Where>
    __device__ __forceinline__ void combine(unsigned chunk, long long column,
                                            Where place_of) const {
        const unsigned last = min(count, (chunk + 1) * CHUNK) - 1;
        const unsigned ends[] = {sorted.keys[chunk * CHUNK], sorted.keys[last]};
        Value run = Op::identity(), head = run, tail = run;
#pragma unroll 1
        for (unsigned first = chunk * CHUNK; first <= last; first += AT_ONCE) {
            unsigned keys[AT_ONCE + 1];
            Value own[AT_ONCE], held[AT_ONCE];
#pragma unroll
            for (unsigned k = 0; k <= AT_ONCE; k++)
                keys[k] = sorted.keys[min(first + k, last)];
#pragma unroll
            for (unsigned k = 0; k < AT_ONCE; k++)
                own[k] = values[sorted.entry(min(first + k, last)) * columns + column];
#pragma unroll
            for (unsigned k = 0; k < AT_ONCE; k++) {
                const bool closes = first + k == last || keys[k] != keys[k + 1];
                own[k] = Op::combine(run, own[k]);
                run = closes ? Op::identity() : own[k];
                head = closes && keys[k] == ends[0] ? own[k] : head;
                tail = closes && keys[k] != ends[0] ? own[k] : tail;
                if (!closes || (!is_last() && (keys[k] == ends[0] || keys[k] == ends[1])))
                    keys[k] = nowhere;
            }
#pragma unroll
            for (unsigned k = 0; k < AT_ONCE; k++)
                held[k] = keys[k] != nowhere ? Value(*place_of(keys[k])) : own[k];
#pragma unroll
            for (unsigned k = 0; k < AT_ONCE; k++)
                if (keys[k] != nowhere)
                    *place_of(keys[k]) = Op::combine(held[k], own[k]);
        }
#pragma unroll
        for (int side = 0; side < 2; side++) {
            if (!is_last())
                next_values[(2 * chunk + side) * columns + column] = side ? tail : head;
            if (!is_last() && column == 0)
                next_keys[2 * chunk + side] = ends[side];
        }
    }
};

// All the levels above the first have at most a seventh of its entries.
template <typename Value, typename Op> struct Sorted {
    long long entries, columns, places; // the last is also the key of what goes nowhere
    Value *values;
    unsigned *keys;

    __device__ __forceinline__ Sorted(Room &room, long long entry_count, long long column_count,
                                      long long place_count)
        : entries(entry_count), columns(column_count), places(place_count),
          values(room.take<Value>((entries + entries / 7) * columns)),
          keys(room.take<unsigned>(4 * entries)) {}

    // Where a value waits.
    __device__ __forceinline__ Place place(long long entry, long long column, Place key) const {
        if (column == 0)
            keys[entry] = (unsigned)(key.inside ? key.offset : places);
        return {entry * columns + column};
    }

    template <typename T, int KEYS, int COLUMNS>
    __device__ __forceinline__ void combine_into(Stages &stages, unsigned *counts, T *array,
                                                 const Extent (&of_keys)[KEYS],
                                                 const Extent (&of_columns)[COLUMNS]) const {
        const unsigned count = columns > 0 && places > 0 ? (unsigned)entries : 0;
        RadixPass pass = {{keys, nullptr},
                          {keys + 2 * entries, keys + 3 * entries},
                          count,
                          (count / (SORT_TILES * SORT_ROUND) + 1) * SORT_ROUND,
                          0,
                          counts};
        for (; places >> pass.shift; pass.shift += 8) {
            stages.run(pass.tiles(), [&](unsigned tile) { pass.count_tile(tile); });
            stages.run(pass.tiles(), [&](unsigned tile) { pass.move_tile(tile); });
            const Keys spare = {pass.from.keys, pass.from.keys + entries};
            pass.from = pass.to;
            pass.to = spare;
        }
        SortedLevel<Value, Op> level = {pass.from,   count,  (unsigned)places,
                                        columns,     values, values + entries * columns,
                                        pass.to.keys};
        for (bool more = count > 0; more; level.ascend()) {
            const auto column_of = [&](long long task) {
                return array + offset_in(of_columns, task % columns);
            };
            stages.each<1>(level.chunks() * columns, column_of, [&](long long task, T *column) {
                level.combine((unsigned)(task / columns), task % columns,
                              [&](unsigned key) { return column + offset_in(of_keys, key); });
            });
            more = !level.is_last();
        }
    }
};

} // namespace gt
