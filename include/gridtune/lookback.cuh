// How the blocks of a scan learn the totals of those before them.
#pragma once

#include "teams.cuh"

namespace gt {

// Blocks are numbered in the order in which they start, so each waits only for some that are
// running. The workspace also counts the launches, and that count marks what this one writes there.
struct Ticket {
    unsigned number, mark;
};

__device__ __forceinline__ Ticket take_ticket(void *workspace) {
    __shared__ Ticket ticket;
    if (threadIdx.x == 0) {
        const unsigned long long taken = atomicAdd((unsigned long long *)workspace, 1ull);
        ticket = {(unsigned)taken, (unsigned)(taken >> 32) + 1};
        if (ticket.number == gridDim.x - 1)
            *(volatile unsigned long long *)workspace = (unsigned long long)(ticket.mark % ~0u)
                                                        << 32;
    }
    __syncthreads();
    return ticket;
}

// A block's totals on their way to later blocks. Each word holds 32 bits of them and the launch's
// mark, so they arrive together with the news of them, and need no fence.
template <typename Team, typename Pass> struct Letter {
    static constexpr int WORDS = (sizeof(Pass) + 3) / 4, ALL = Team::LINES * WORDS;
    volatile unsigned long long *slot;
    unsigned mark;
    bool expected;
    unsigned long long words[ALL];

    __device__ __forceinline__ void send(const Lines<Team, Pass> &totals) const {
#pragma unroll
        for (int w = 0; w < ALL; w++) {
            unsigned bits[WORDS] = {};
            memcpy(bits, &totals.of[w / WORDS], sizeof(Pass));
            // Padding is undefined, and ptxas would let it spill into the mark if the two were
            // put together in one expression.
            asm volatile("" : "+r"(bits[w % WORDS]));
            slot[w] = (unsigned long long)mark << 32 | bits[w % WORDS];
        }
    }

    __device__ __forceinline__ void fetch() {
#pragma unroll
        for (int w = 0; w < ALL; w++)
            words[w] = expected ? slot[w] : (unsigned long long)mark << 32;
    }

    __device__ __forceinline__ bool is_late(unsigned &tries) const {
        bool late = false;
#pragma unroll
        for (int w = 0; w < ALL; w++)
            late |= (unsigned)(words[w] >> 32) != mark;
        if (++tries == 1 << 25) // some ten seconds: another launch is using this workspace
            __trap();
        return late;
    }

    __device__ __forceinline__ Lines<Team, Pass> open() const {
        Lines<Team, Pass> totals;
#pragma unroll
        for (int line = 0; line < Team::LINES; line++) {
            unsigned bits[WORDS];
            Pass total;
#pragma unroll
            for (int w = 0; w < WORDS; w++)
                bits[w] = (unsigned)words[line * WORDS + w];
            memcpy(&total, bits, sizeof total);
            totals.of[line] = expected ? total : totals.of[line];
        }
        return totals;
    }
};

// Where a block stands among those that share its rows. Rows that lie side by side have their slots
// so, `pitch` of them for each part.
struct Relay {
    unsigned mark, part, parts;
    int row_tid;
    bool sends;
    long long row, pitch, column;

    // The total of all parts before this one. Parts come in groups of a team's size, whose last
    // sends the group's total. So the order is fixed, and no wait is more than two blocks deep.
    template <typename Team, typename Pass>
    __device__ __forceinline__ Lines<Team, Pass> look_back(const Lines<Team, Pass> &own,
                                                           void *of_parts, void *of_groups) const {
        const unsigned group = part / Team::THREADS, rank = part % Team::THREADS;
        const auto letter = [&](void *slots, unsigned count, unsigned number, bool expected) {
            const long long slot = (row * count + number) * pitch + column;
            return Letter<Team, Pass>{
                (unsigned long long *)slots + slot * Letter<Team, Pass>::WORDS, mark, expected};
        };
        if (sends)
            letter(of_parts, parts, part, false).send(own);
        auto near = letter(of_parts, parts, part - rank + row_tid, row_tid < rank);
        auto far = letter(of_groups, parts / Team::THREADS, row_tid, row_tid < group);
        unsigned tries = 0;
        do {
            near.fetch();
            far.fetch();
        } while (near.is_late(tries));
        const Lines<Team, Pass> recent = near.open().shared();
        if (rank == Team::THREADS - 1 && sends) {
            Lines<Team, Pass> of_group = recent;
            of_group.join(own);
            letter(of_groups, parts / Team::THREADS, group, false).send(of_group);
        }
        if (group == 0)
            return recent;
        while (far.is_late(tries))
            far.fetch();
        Lines<Team, Pass> before = far.open().shared();
        before.join(recent);
        return before;
    }
};

} // namespace gt
