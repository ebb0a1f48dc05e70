-- What does divergence cost? Even and odd elements take different branches of the same length. With
-- SORTED the threads are dealt out so that a warp has only one kind, and the result is the same.
return {
  name = "divergence",
  source = [[
__global__ void divergence(float *y, const float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (SORTED) // of each 64 elements, one warp takes the even ones and the next warp the odd ones
        i = i / 64 * 64 + i % 32 * 2 + i / 32 % 2;
    if (i >= n)
        return;
    float v = x[i];
    if (i % 2 == 0) {
#pragma unroll 32
        for (int step = 0; step < 512; step++)
            v = v * 0.999f + 0.01f;
    } else {
#pragma unroll 32
        for (int step = 0; step < 512; step++)
            v = v * -0.998f + 0.02f;
    }
    y[i] = v;
}]],
  sizes = { 2^22 },
  any_size = true,
  args = { output("y", "f32"), input("x", "f32"), scalar("n", "i32", function(n) return n end) },
  space = { SORTED = { false, true }, threads = { 128, 256 } },
  launch = function(p) return { block = p.threads } end,
  reference = { config = { SORTED = false, threads = 128 } },
}
