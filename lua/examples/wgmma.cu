// c = a * b^T on Hopper's tensor cores. One thread has the copy engine fill a ring of tiles in
// shared memory, and each of GROUPS warp groups multiplies 64 rows of them.
#include <cuda.h>
#include <cuda_bf16.h>

constexpr int ROWS = 64 * GROUPS,
              DEPTH = 64; // a tile's row is 128 bytes, which is what is swizzled
constexpr int A_BYTES = ROWS * DEPTH * 2, STAGE_BYTES = A_BYTES + COLS * DEPTH * 2;

__device__ inline unsigned shared_address(const void *pointer) {
    return (unsigned)__cvta_generic_to_shared(pointer);
}

__device__ inline void wait_for(unsigned barrier, int phase) {
    for (unsigned done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(barrier), "r"(phase)
                     : "memory");
}

__device__ inline void load_tile(unsigned to, const CUtensorMap &map, int k, int row,
                                 unsigned barrier) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
                 "l"(&map), "r"(k), "r"(row), "r"(barrier)
                 : "memory");
}

// Where a matrix starts, that eight rows take 1,024 bytes, and that it is swizzled by 128.
__device__ inline unsigned long long describe(unsigned address) {
    return (address & 0x3ffff) >> 4 | 1ull << 16 | 64ull << 32 | 1ull << 62;
}

// clang-format off
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)

// Adds the product of 64x16 and 16x128 to the warp group's sums.
__device__ inline void multiply(float (&d)[64], unsigned a, unsigned b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, 1, 1, 1, 0, 0;"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
                 : "l"(describe(a)), "l"(describe(b)));
}

// Keeps the compiler from reading the sums before the wait that stands above this.
__device__ inline void settle(float (&d)[64]) {
    asm volatile("" : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) :: "memory");
}
// clang-format on

__device__ inline void store(const float (&d)[64], float *c, int top, int left, int m, int n) {
#pragma unroll
    for (int i = 0; i < 64; i += 2) {
        const int row = top + threadIdx.x % 32 / 4 + i % 4 * 4;
        const int col = left + i / 4 * 8 + threadIdx.x % 4 * 2;
        if (row < m && col < n)
            *(float2 *)&c[(size_t)row * n + col] = make_float2(d[i], d[i + 1]);
    }
}

__global__ void __launch_bounds__(128 * GROUPS + 32)
    product(float *c, int n, int m, int k, const __grid_constant__ CUtensorMap a,
            const __grid_constant__ CUtensorMap b) {
    extern __shared__ char ring[];
    __shared__ unsigned long long barriers[2 * STAGES];
    const unsigned tiles = (shared_address(ring) + 1023) / 1024 * 1024;
    const unsigned full = shared_address(barriers), empty = full + 8 * STAGES;
    const int steps = (k + DEPTH - 1) / DEPTH, group = threadIdx.x / 128;
    if (threadIdx.x < 2 * STAGES) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(full + 8 * threadIdx.x),
                     "r"(threadIdx.x < STAGES ? 1 : 128 * GROUPS));
        asm volatile("fence.proxy.async;" ::: "memory");
    }
    __syncthreads();

    if (group == GROUPS) {
        for (int step = 0; step < steps && threadIdx.x % 128 == 0; step++) {
            const int stage = step % STAGES;
            const unsigned to = tiles + stage * STAGE_BYTES, barrier = full + 8 * stage;
            wait_for(empty + 8 * stage, (step / STAGES + 1) % 2); // passes at once the first time
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
                         "r"(STAGE_BYTES));
            load_tile(to, a, step * DEPTH, blockIdx.y * ROWS, barrier);
            load_tile(to + A_BYTES, b, step * DEPTH, blockIdx.x * COLS, barrier);
        }
        return;
    }

    float sums[COLS / 128][64] = {};
    for (int step = 0; step < steps; step++) {
        const int stage = step % STAGES;
        const unsigned from = tiles + stage * STAGE_BYTES;
        wait_for(full + 8 * stage, step / STAGES % 2);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int at = 0; at < DEPTH * 2; at += 32)
#pragma unroll
            for (int part = 0; part < COLS / 128; part++)
                multiply(sums[part], from + group * 8192 + at, from + A_BYTES + part * 16384 + at);
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::
                         : "memory");
#pragma unroll
        for (int part = 0; part < COLS / 128; part++)
            settle(sums[part]);
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty + 8 * stage)
                     : "memory");
    }
#pragma unroll
    for (int part = 0; part < COLS / 128; part++)
        store(sums[part], c, blockIdx.y * ROWS + threadIdx.x / 32 * 16,
              blockIdx.x * COLS + part * 128, m, n);
}

__global__ void product_naive(const __nv_bfloat16 *a, const __nv_bfloat16 *b, float *c, int n,
                              int m, int k) {
    const size_t col = blockIdx.x * blockDim.x + threadIdx.x,
                 row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n)
        return;
    double sum = 0;
    for (int i = 0; i < k; i++)
        sum += __bfloat162float(a[row * k + i]) * __bfloat162float(b[col * k + i]);
    c[row * n + col] = (float)sum;
}
