-- Vector addition through Hopper's bulk copy engine, to set against the map template's plain loads.
return {
  name = "bulk",
  source = [[
__device__ unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void copy_in(float4 *to, const float4 *from, unsigned bytes, unsigned barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :: "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(barrier) : "memory");
}

__global__ void __launch_bounds__(BLOCK) bulk(const float4 *a, const float4 *b, float4 *c, long long n) {
    constexpr int TILE = BLOCK * VECTORS;
    __shared__ __align__(128) float4 x[TILE], y[TILE];
    __shared__ unsigned long long arrived;
    const long long first = (long long)blockIdx.x * TILE;
    const unsigned count = min(n / 4 - first, (long long)TILE), barrier = shared_address(&arrived);
    if (threadIdx.x == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" :: "r"(barrier) : "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(barrier), "r"(32 * count) : "memory");
        copy_in(x, a + first, 16 * count, barrier);
        copy_in(y, b + first, 16 * count, barrier);
    }
    __syncthreads();
    for (unsigned done = 0, tries = 0; !done && tries < 1000; tries++)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0, 1000000; selp.u32 %0, 1, 0, p; }"
                     : "=r"(done) : "r"(barrier) : "memory");
#pragma unroll
    for (int k = 0; k < VECTORS; k++)
        if (const unsigned v = threadIdx.x + k * BLOCK; v < count)
            c[first + v] = {x[v].x + y[v].x, x[v].y + y[v].y, x[v].z + y[v].z, x[v].w + y[v].w};
}

__global__ void plain(const float *a, const float *b, float *c, long long n) {
    if (const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < n)
        c[i] = a[i] + b[i];
}]],
  args = { input("a", "f32"), input("b", "f32"), output("c", "f32"), scalar("n", "i64", function(n) return n end) },
  space = { BLOCK = { 64, 128, 256, 512, 1024 }, VECTORS = { 1, 2, 4, 8 } },
  constraint = function(p) return p.BLOCK * p.VECTORS <= 1024 end,
  launch = function(p) return { block = p.BLOCK, tile = 4 * p.BLOCK * p.VECTORS } end,
  reference = { kernel = "plain", launch = { block = 256 } },
}
