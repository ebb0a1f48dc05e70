// Lets g++ build CUDA kernels and run their grid on the host. A block's threads run one after
// another, or, if the source has barriers, as coroutines. The blocks of a cluster run in a thread
// of the host each, whose thread-local storage is their shared memory. hostify.sh prepares the
// source.
#pragma once

#include <float.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 900
#endif
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__
#if SHIM_CLUSTERS
#define SHIM_PER_BLOCK static thread_local
#else
#define SHIM_PER_BLOCK static
#endif
#define __shared__ SHIM_PER_BLOCK
#define __launch_bounds__(...)
#define __grid_constant__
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
SHIM_PER_BLOCK uint3 threadIdx, blockIdx;
static uint3 blockDim, gridDim;

namespace shim {

struct Trap {};
enum Wait { RUNNING, FOR_WARP, FOR_BLOCK, DONE };

struct Thread {
    ucontext_t context;
    jmp_buf place;
    char *stack;
    Wait wait;
    bool starts;
    unsigned long long offered;
};

static Thread threads_of_blocks[SHIM_CLUSTERS ? 16 : 1][1024];
SHIM_PER_BLOCK Thread *threads = threads_of_blocks[0];
SHIM_PER_BLOCK Thread scheduler;
SHIM_PER_BLOCK unsigned current;
SHIM_PER_BLOCK char anchor; // what addresses in shared memory count from
static char *anchors[16];
static pthread_barrier_t cluster_barrier;
static unsigned longest_sleep_ns, cluster_size;
static volatile bool trapped;
static void (*body)(void **);
static void **arguments;
alignas(128) static char shared_of_blocks[SHIM_CLUSTERS ? 16 : 1][227 << 10];
SHIM_PER_BLOCK char *dynamic_shared = shared_of_blocks[0];

// swapcontext makes a system call each time, but it is the only switch that ASan can follow.
static inline void pass_on(Thread &from, Thread &to, bool starts) {
#ifdef __SANITIZE_ADDRESS__
    swapcontext(&from.context, &to.context);
#else
    if (!_setjmp(from.place))
        starts ? (void)setcontext(&to.context) : _longjmp(to.place, 1);
#endif
}

static inline void pause(Wait wait) {
    threads[current].wait = wait;
    pass_on(threads[current], scheduler, false);
}

static inline void run_body() {
    try {
        body(arguments);
    } catch (Trap) {
        trapped = true;
    }
    threads[current].wait = DONE;
}

// A coroutine serves one block after another.
static inline void run_bodies() {
    for (;;) {
        run_body();
        pause(DONE);
    }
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

static inline void run_together(unsigned count, bool renews) {
    constexpr size_t STACK = 128 << 10;
    for (unsigned t = 0; t < count; t++) {
        Thread &thread = threads[t];
        thread.starts = !thread.stack || thread.wait != DONE || renews;
        if (thread.starts) {
            thread.stack = thread.stack ? thread.stack : (char *)malloc(STACK);
            getcontext(&thread.context);
            thread.context.uc_stack = {thread.stack, 0, STACK};
            makecontext(&thread.context, run_bodies, 0);
        }
        thread.wait = RUNNING;
        thread.offered = 0;
    }
    for (bool moving = true; moving && !trapped;) {
        for (unsigned t = 0; t < count; t++)
            if (threads[t].wait == RUNNING) {
                select(t);
                pass_on(scheduler, threads[t], threads[t].starts);
                threads[t].starts = false;
            }
        moving = false;
        for (unsigned t = 0; t < count; t++) // one that polls
            moving |= threads[t].wait == RUNNING;
        if (moving)
            sched_yield();
        for (unsigned first = 0; first < count; first += 32)
            moving |= release(first, first + 32 < count ? first + 32 : count, FOR_WARP);
        moving = moving || release(0, count, FOR_BLOCK);
    }
    for (unsigned t = 0; t < count; t++)
        if (threads[t].wait != DONE) // a barrier that not all threads reach
            trapped = true;
}

static unsigned arrivals;

// Runs the blocks that have this rank in their clusters.
static inline void *run_blocks(void *context) {
    const unsigned long rank = (unsigned long)context,
                        total = (unsigned long)gridDim.x * gridDim.y * gridDim.z;
    const unsigned count = blockDim.x * blockDim.y * blockDim.z;
    threads = threads_of_blocks[rank], anchors[rank] = &anchor;
    dynamic_shared = shared_of_blocks[rank];
    for (unsigned long b = rank; b < total && (!trapped || cluster_size > 1); b += cluster_size) {
        blockIdx = {unsigned(b % gridDim.x), unsigned(b / gridDim.x % gridDim.y),
                    unsigned(b / gridDim.x / gridDim.y)};
        for (unsigned t = 0; !SHIM_BARRIERS && t < count && !trapped; t++) {
            select(t);
            run_body();
        }
        if (SHIM_BARRIERS)
            run_together(count, b == rank); // this may be another thread of the host
        if (cluster_size > 1)
            pthread_barrier_wait(&cluster_barrier);
    }
    return nullptr;
}

// Returns the longest __nanosleep, which stands for the kernel's time, or -1 after a trap.
static inline long launch(void (*kernel)(void **), const unsigned grid[3], const unsigned block[3],
                          void **parameters, unsigned cluster = 1) {
    body = kernel, arguments = parameters, trapped = false, longest_sleep_ns = arrivals = 0;
    gridDim = {grid[0], grid[1], grid[2]}, blockDim = {block[0], block[1], block[2]};
    cluster_size = SHIM_CLUSTERS ? cluster : 1;
    pthread_t others[16];
    pthread_barrier_init(&cluster_barrier, nullptr, cluster_size);
    for (unsigned long rank = 1; rank < cluster_size; rank++)
        pthread_create(&others[rank], nullptr, run_blocks, (void *)rank);
    run_blocks(nullptr);
    for (unsigned rank = 1; rank < cluster_size; rank++)
        pthread_join(others[rank], nullptr);
    pthread_barrier_destroy(&cluster_barrier);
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

// For an infinity or a NaN, it gives the value that would come next.
static inline double from_fp8(unsigned size, int fraction) {
    const int exponent = size >> fraction, bias = fraction == 3 ? 7 : 15;
    return ldexp(size % (1 << fraction) + (exponent ? 1 << fraction : 0),
                 (exponent ? exponent : 1) - bias - fraction);
}

// By search, which is unlike the ways of the templates and the verifier.
static inline unsigned to_fp8(float x, int fraction) {
    unsigned size = 0;
    for (unsigned step = 64; step; step /= 2) {
        const unsigned next = size + step;
        const double middle = (from_fp8(next - 1, fraction) + from_fp8(next, fraction)) / 2;
        const bool reaches = fabs(x) > middle || (fabs(x) == middle && next % 2 == 0);
        size = reaches && next <= (fraction == 3 ? 0x7eu : 0x7bu) ? next : size;
    }
    return x != x ? 0x7f : size | (signbit(x) ? 0x80 : 0);
}

static inline unsigned e4m3_to_f16(unsigned code) {
    const double size = code % 128 == 127 ? NAN : from_fp8(code % 128, 3);
    return to_f16((float)(code & 128 ? -size : size));
}

static inline float flushed(float x) {
    return fabsf(x) < FLT_MIN ? copysignf(0, x) : x;
}

// The inline PTX of the templates, told apart by its operands.
static inline void ptx(const char *code) {
    if (strstr(code, "cluster.arrive"))
        __atomic_add_fetch(&arrivals, 1, __ATOMIC_SEQ_CST);
    const unsigned wanted = (blockIdx.x / cluster_size + 1) * cluster_size * blockDim.x;
    while (strstr(code, "cluster.wait") && __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) < wanted)
        pause(RUNNING);
}
// An address in shared memory has a block's rank in its top byte, plus one; 0 is this block.
static inline unsigned *shared_at(unsigned address) {
    return (unsigned *)((address >> 24 ? anchors[(address >> 24) - 1] : &anchor) +
                        ((int)(address << 8) >> 8));
}
// An mbarrier is the count of the bytes that it waits for.
static inline void ptx(const char *code, unsigned barrier) {
    if (*code)
        *shared_at(barrier) = 1;
}
template <typename Word> void ptx(const char *code, Word &&first, unsigned second) {
    if (strstr(code, "expect_tx")) {
        *shared_at(first) = second;
    } else if (*code && !(first = !__atomic_load_n(shared_at(second), __ATOMIC_SEQ_CST))) {
        pause(RUNNING);
    }
}
template <typename Word> void ptx(const char *code, Word &&first, unsigned second, unsigned third) {
    if (strstr(code, "mapa")) {
        first = (third + 1) << 24 | second;
    } else { // st.async
        *shared_at(first) = second;
        __atomic_sub_fetch(shared_at(third), 4, __ATOMIC_SEQ_CST);
    }
}
static inline void ptx(const char *, unsigned &, unsigned &, unsigned &, unsigned &) {}
template <typename Whole>
void ptx(const char *, unsigned &a, unsigned &b, unsigned &c, unsigned &d, const Whole *from) {
    const auto word = from->vector.word;
    a = word[0], b = word[1], c = word[2], d = word[3];
}
static inline void ptx(const char *code, float &to, float from) {
    to = strstr(code, "ex2")        ? exp2f(from)
         : strstr(code, "rcp")      ? flushed(1 / flushed(from))
         : to != to || from != from ? NAN
         : strstr(code, "max")      ? fmaxf(to, from)
                                    : fminf(to, from);
}
static inline void ptx(const char *code, const void *prefetched) {
    if (*code)
        (void)*(const volatile char *)prefetched;
}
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
static inline void ptx(const char *code, unsigned short &to, float high, float low) {
    const int fraction = strstr(code, "e4m3") ? 3 : 2;
    to = (unsigned short)(to_fp8(high, fraction) << 8 | to_fp8(low, fraction));
}
static inline void ptx(const char *, unsigned &to, unsigned short from) {
    to = e4m3_to_f16(from >> 8) << 16 | e4m3_to_f16(from);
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

#define __assertfail(...) (shim::trapped = true)
#define __assert_fail(...) (shim::trapped = true)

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

template <typename T> T __shfl_xor_sync(unsigned, T value, unsigned mask) {
    memcpy(&shim::threads[shim::current].offered, &value, sizeof value);
    shim::pause(shim::FOR_WARP);
    value = shim::argument<T>(&shim::threads[shim::current ^ mask].offered);
    shim::pause(shim::FOR_WARP);
    return value;
}

template <typename T> T __shfl_sync(unsigned, T value, int lane) {
    return __shfl_xor_sync(~0u, value, shim::current % 32 ^ lane);
}

// A bit for each lane that offers the same as `wanted`.
static inline unsigned lanes_that_offer(unsigned value, unsigned wanted) {
    unsigned lanes = 0;
    shim::threads[shim::current].offered = value;
    shim::pause(shim::FOR_WARP);
    for (unsigned lane = 0; lane < 32; lane++)
        lanes |= unsigned(shim::threads[shim::current / 32 * 32 + lane].offered == wanted) << lane;
    shim::pause(shim::FOR_WARP);
    return lanes;
}

static inline unsigned __match_any_sync(unsigned, unsigned value) {
    return lanes_that_offer(value, value);
}

static inline unsigned __ballot_sync(unsigned, bool vote) {
    return lanes_that_offer(vote, 1);
}

static inline int __reduce_max_sync(unsigned, int value) {
    shim::threads[shim::current].offered = (unsigned)value;
    shim::pause(shim::FOR_WARP);
    for (unsigned lane = 0; lane < 32; lane++) {
        const int other = (int)shim::threads[shim::current / 32 * 32 + lane].offered;
        value = other > value ? other : value;
    }
    shim::pause(shim::FOR_WARP);
    return value;
}

static inline unsigned __reduce_min_sync(unsigned mask, unsigned value) {
    return __reduce_max_sync(mask, (int)(value ^ 0x7fffffff)) ^ 0x7fffffff;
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
#define __builtin_assume(fact)
template <typename T> T __ldg(const T *from) { return *from; }
template <typename T> T __ldcs(const T *from) { return *from; }
template <typename T> T __ldcg(const T *from) { return *from; }
template <typename T> void __stcs(T *to, T value) { *to = value; }
template <typename T, typename U> T atomicAdd(T *to, U value) { T old = *to; *to += value; return old; }
static inline void atomicAdd(float4 *to, float4 v) { *to = {to->x + v.x, to->y + v.y, to->z + v.z, to->w + v.w}; }
template <typename T> void atomicOr(T *to, T bits) { *to |= bits; }
template <typename T> T atomicCAS(T *to, T expected, T value) { __atomic_compare_exchange_n(to, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); return expected; }
template <typename T> T atomicMin(T *to, T value) { T old = *to; *to = old < value ? old : value; return old; }
static inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
static inline int __clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
static inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
template <typename T> T atomicMax(T *to, T value) { T old = *to; *to = old > value ? old : value; return old; }
template <typename T> T max(T a, T b) { return a > b ? a : b; }
template <typename T> T min(T a, T b) { return a < b ? a : b; }
static inline unsigned atomicInc(unsigned *to, unsigned limit) { unsigned old; shim::ptx("", old, to, limit); return old; }
static inline float __uint_as_float(unsigned x) { return shim::bits_as<float>(x); }
static inline unsigned __float_as_uint(float x) { return shim::bits_as<unsigned>(x); }
static inline double __longlong_as_double(long long x) { return shim::bits_as<double>(x); }
static inline long long __double_as_longlong(double x) { return shim::bits_as<long long>(x); }
static inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
static inline float __int_as_float(int x) { return shim::bits_as<float>(x); }
static inline int __float_as_int(float x) { return shim::bits_as<int>(x); }
static inline float rsqrtf(float x) { return 1 / sqrtf(x); }
static inline double rsqrt(double x) { return 1 / sqrt(x); }
static inline void sincospif(float x, float *sine, float *cosine) { *sine = sin(M_PI * x), *cosine = cos(M_PI * x); }
static inline float2 make_float2(float x, float y) { return {x, y}; }
static inline size_t __cvta_generic_to_shared(const void *at) { return ((const char *)at - &shim::anchor) & 0xffffff; }
static inline unsigned __byte_perm(unsigned a, unsigned b, unsigned picks) { unsigned r = 0; for (int i = 0; i < 4; i++) r |= (((unsigned long long)b << 32 | a) >> 8 * (picks >> 4 * i & 7) & 255) << 8 * i; return r; }
static inline float __fdividef(float a, float b) { return a / b; }
#define __expf expf
// clang-format on

// Gives a kernel the plain entry point that the stand-in driver looks up. A fourth number of the
// grid is the size of its clusters.
#define SHIM_ENTRY(lowered, ...)                                                                   \
    extern "C" long shim_##lowered(const unsigned *grid, const unsigned *block, void **values) {   \
        return shim::launch([](void **p) { shim::call(&__VA_ARGS__, p); }, grid, block, values,    \
                            grid[3]);                                                              \
    }
