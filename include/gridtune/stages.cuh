// One launch that works in stages, each of which sees all that the earlier ones wrote.
#pragma once

#include "vectors.cuh"

namespace gt {

template <typename T> __device__ __forceinline__ T parts_of(T count, T each) {
    return (count + each - 1) / each;
}

// Hands out the workspace, in the same way to every kernel that asks in the same order.
struct Room {
    static constexpr size_t ALIGN = 256;
    char *next;

    template <typename T> __device__ __forceinline__ T *take(long long count) {
        T *const taken = (T *)(next + (0 - (size_t)next) % ALIGN);
        next = (char *)(taken + count);
        return taken;
    }
};

// The tasks of all stages are numbered, and blocks draw them in that order. A block thus waits only
// for blocks that are running, and any grid will do. One word of the workspace counts the tasks
// that are drawn and those that are done, and the last block leaves it at zero again.
struct Stages {
    static constexpr unsigned long long DONE = 1ull << 32, STOPPED = 1ull << 63;
    unsigned long long *word;
    unsigned ticket, before = 0;

    __device__ __forceinline__ explicit Stages(void *at)
        : word((unsigned long long *)at), ticket(draw(0)) {}

    __device__ __forceinline__ ~Stages() {
        if (threadIdx.x == 0 && ticket == before + gridDim.x - 1)
            *(volatile unsigned long long *)word = 0;
    }

    __device__ __forceinline__ unsigned draw(unsigned long long done) const {
        __shared__ unsigned drawn;
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            drawn = (unsigned)atomicAdd(word, done + 1);
        }
        __syncthreads();
        return drawn;
    }

    // False if an earlier stage has stopped the rest.
    __device__ __forceinline__ bool await_earlier() const {
        unsigned long long seen = 0;
        if (threadIdx.x == 0) {
            while ((seen = *(volatile unsigned long long *)word) % STOPPED / DONE < before)
                __nanosleep(100);
            __threadfence();
        }
        return !__syncthreads_or(seen >= STOPPED);
    }

    __device__ __forceinline__ void stop() const { atomicOr(word, STOPPED); }

    // All threads of a block do `work` for each task that it draws.
    template <typename Work> __device__ __forceinline__ void run(unsigned tasks, Work work) {
        const bool goes_on = ticket - before < tasks && (!before || await_earlier());
        for (; ticket - before < tasks; ticket = draw(DONE))
            if (goes_on)
                work(ticket - before);
        before += tasks;
    }

    // The same for tasks that take no longer than a draw does. Each draw gets several.
    template <typename Work> __device__ __forceinline__ void run_brief(long long tasks, Work work) {
        const unsigned draws = (unsigned)min(tasks, (long long)gridDim.x);
        run(draws, [&](unsigned first) {
            for (long long task = first; task < tasks; task += draws)
                work(task);
        });
    }

    // One thread does `work` for each number below `count`, with what `fetch` gave for it. It
    // fetches EACH at once, so that their loads wait together.
    template <int EACH, typename Fetch, typename Work>
    __device__ __forceinline__ void each(long long count, Fetch fetch, Work work) {
        const unsigned tile = blockDim.x * EACH;
        run_brief(parts_of<long long>(count, tile), [&](long long task) {
            const long long first = task * tile + threadIdx.x;
            if (first >= count)
                return;
            decltype(fetch(first)) fetched[EACH];
#pragma unroll
            for (int k = 0; k < EACH; k++)
                fetched[k] = fetch(first + k * blockDim.x < count ? first + k * blockDim.x : first);
#pragma unroll
            for (int k = 0; k < EACH; k++)
                if (first + k * blockDim.x < count)
                    work(first + k * blockDim.x, fetched[k]);
        });
    }
};

} // namespace gt
