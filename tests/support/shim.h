// Lets g++ build CUDA kernels and run their grid on the host. A block's threads run one after
// another, or, if the source has barriers, as coroutines. hostify.sh prepares the source.
#pragma once

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 900
#endif
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __shared__ static
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

typedef unsigned char uchar;
struct uint3 {
    unsigned x, y, z;
};
struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct alignas(8) float2 {
    float x, y;
};
struct alignas(16) float4 {
    float x, y, z, w;
};
static uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace shim {

struct Trap {};
enum Wait { RUNNING, FOR_WARP, FOR_BLOCK, DONE };

struct Thread {
    ucontext_t context;
    char *stack;
    Wait wait;
    unsigned long long offered;
};

static Thread threads[1024];
static ucontext_t scheduler;
static unsigned current, longest_sleep_ns;
static bool trapped;
static void (*body)(void **);
static void **arguments;
alignas(128) static char dynamic_shared[227 << 10];

static inline void pause(Wait wait) {
    threads[current].wait = wait;
    swapcontext(&threads[current].context, &scheduler);
}

static inline void run_body() {
    try {
        body(arguments);
    } catch (Trap) {
        trapped = true;
    }
    threads[current].wait = DONE;
}

static inline void select(unsigned thread) {
    current = thread;
    threadIdx = {thread % blockDim.x, thread / blockDim.x % blockDim.y,
                 thread / blockDim.x / blockDim.y};
}

// Lets the threads go on if all of them that are alive wait for the same thing.
static inline bool release(unsigned first, unsigned end, Wait wait) {
    bool any = false;
    for (unsigned t = first; t < end; t++) {
        if (threads[t].wait != wait && threads[t].wait != DONE)
            return false;
        any |= threads[t].wait == wait;
    }
    for (unsigned t = first; t < end; t++)
        threads[t].wait = threads[t].wait == wait ? RUNNING : DONE;
    return any;
}

static inline void run_together(unsigned count) {
    constexpr size_t STACK = 128 << 10;
    for (unsigned t = 0; t < count; t++) {
        Thread &thread = threads[t];
        thread.stack = thread.stack ? thread.stack : (char *)malloc(STACK);
        getcontext(&thread.context);
        thread.context.uc_stack = {thread.stack, 0, STACK};
        thread.context.uc_link = &scheduler;
        makecontext(&thread.context, run_body, 0);
        thread.wait = RUNNING;
        thread.offered = 0;
    }
    for (bool moving = true; moving && !trapped;) {
        for (unsigned t = 0; t < count; t++)
            if (threads[t].wait == RUNNING) {
                select(t);
                swapcontext(&scheduler, &threads[t].context);
            }
        moving = false;
        for (unsigned first = 0; first < count; first += 32)
            moving |= release(first, first + 32 < count ? first + 32 : count, FOR_WARP);
        moving = moving || release(0, count, FOR_BLOCK);
    }
    for (unsigned t = 0; t < count; t++)
        trapped |= threads[t].wait != DONE; // a barrier that not all threads reach
}

// Returns the longest __nanosleep, which stands for the kernel's time, or -1 after a trap.
static inline long launch(void (*kernel)(void **), const unsigned grid[3], const unsigned block[3],
                          void **parameters) {
    body = kernel, arguments = parameters, trapped = false, longest_sleep_ns = 0;
    gridDim = {grid[0], grid[1], grid[2]}, blockDim = {block[0], block[1], block[2]};
    const unsigned count = block[0] * block[1] * block[2];
    for (unsigned long b = 0; b < (unsigned long)grid[0] * grid[1] * grid[2] && !trapped; b++) {
        blockIdx = {unsigned(b % grid[0]), unsigned(b / grid[0] % grid[1]),
                    unsigned(b / grid[0] / grid[1])};
        for (unsigned t = 0; !SHIM_BARRIERS && t < count && !trapped; t++) {
            select(t);
            run_body();
        }
        if (SHIM_BARRIERS)
            run_together(count);
    }
    return trapped ? -1L : (long)longest_sleep_ns;
}

template <typename T> T argument(const void *address) {
    T value;
    memcpy((void *)&value, address, sizeof value);
    return value;
}

template <size_t... I> struct Positions {};
template <typename... All, size_t... I>
void call(void (*kernel)(All...), void **parameters, Positions<I...>) {
    kernel(argument<All>(parameters[I])...);
}
template <typename... All> void call(void (*kernel)(All...), void **parameters) {
    call(kernel, parameters, Positions<__integer_pack(sizeof...(All))...>{});
}

template <typename To, typename From> To bits_as(From from) {
    return argument<To>(&from);
}

static inline unsigned to_f16(float x) {
    return bits_as<unsigned short>((_Float16)x);
}

static inline unsigned to_bf16(float x) {
    const unsigned bits = bits_as<unsigned>(x), rest = bits & 0xffff, kept = bits >> 16;
    return x != x ? 0x7fff : kept + (rest > 0x8000 || (rest == 0x8000 && kept % 2));
}

// The inline PTX of the templates, told apart by its operands.
static inline void ptx(const char *) {}
static inline void ptx(const char *, unsigned short &to, float from) {
    to = (unsigned short)to_f16(from);
}
static inline void ptx(const char *, float &to, unsigned short from) {
    to = (float)bits_as<_Float16>(from);
}
static inline void ptx(const char *code, unsigned &to, float high, float low) {
    to = strstr(code, "bf16") ? to_bf16(high) << 16 | to_bf16(low)
                              : to_f16(high) << 16 | to_f16(low);
}
static inline void ptx(const char *, unsigned &before, unsigned *counter, unsigned limit) {
    before = *counter;
    *counter = before >= limit ? 0 : before + 1;
}
// A prefetch reads both ends, so that a sanitizer sees one that leaves its array.
static inline void ptx(const char *, size_t begin, unsigned bytes) {
    if (begin % 16 || bytes % 16)
        throw Trap();
    (void)(*(volatile char *)begin + *(volatile char *)(begin + bytes - 1));
}

} // namespace shim

static inline void __trap() {
    throw shim::Trap();
}

// A short sleep only counts toward the scripted time. One of a millisecond really waits.
static inline void __nanosleep(unsigned ns) {
    shim::longest_sleep_ns = ns > shim::longest_sleep_ns ? ns : shim::longest_sleep_ns;
    if (ns >= 1000000)
        usleep(ns / 1000);
}

static inline void __syncthreads() {
    shim::pause(shim::FOR_BLOCK);
}

static inline void __syncwarp() {
    shim::pause(shim::FOR_WARP);
}

static inline int __syncthreads_or(int vote) {
    shim::threads[shim::current].offered = vote != 0;
    __syncthreads();
    for (unsigned t = 0; t < blockDim.x * blockDim.y * blockDim.z; t++)
        vote |= (int)shim::threads[t].offered;
    __syncthreads();
    return vote;
}

template <typename T> T __shfl_down_sync(unsigned, T value, unsigned distance) {
    memcpy(&shim::threads[shim::current].offered, &value, sizeof value);
    shim::pause(shim::FOR_WARP);
    const unsigned from = shim::current + (shim::current % 32 + distance < 32 ? distance : 0);
    value = shim::argument<T>(&shim::threads[from].offered);
    shim::pause(shim::FOR_WARP);
    return value;
}

// clang-format off
static inline void __threadfence() {}
template <typename T> T __ldg(const T *from) { return *from; }
template <typename T> T __ldcs(const T *from) { return *from; }
template <typename T> T __ldcg(const T *from) { return *from; }
template <typename T> void __stcs(T *to, T value) { *to = value; }
template <typename T, typename U> T atomicAdd(T *to, U value) { T old = *to; *to += value; return old; }
template <typename T> T atomicMax(T *to, T value) { T old = *to; *to = old > value ? old : value; return old; }
template <typename T> T max(T a, T b) { return a > b ? a : b; }
template <typename T> T min(T a, T b) { return a < b ? a : b; }
static inline unsigned atomicInc(unsigned *to, unsigned limit) { unsigned old; shim::ptx("", old, to, limit); return old; }
static inline float __uint_as_float(unsigned x) { return shim::bits_as<float>(x); }
static inline unsigned __float_as_uint(float x) { return shim::bits_as<unsigned>(x); }
static inline double __longlong_as_double(long long x) { return shim::bits_as<double>(x); }
static inline long long __double_as_longlong(double x) { return shim::bits_as<long long>(x); }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
#define __expf expf
// clang-format on

// Gives a kernel the plain entry point that the stand-in driver looks up.
#define SHIM_ENTRY(lowered, ...)                                                                   \
    extern "C" long shim_##lowered(const unsigned *grid, const unsigned *block, void **values) {   \
        return shim::launch([](void **p) { shim::call(&__VA_ARGS__, p); }, grid, block, values);   \
    }
