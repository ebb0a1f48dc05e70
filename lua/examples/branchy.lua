-- Does it pay to avoid a branch? The lanes of a warp that disagree take both sides in turn, but the
-- branch-free form always does the work of both. With BRANCH_FREE as a parameter, the GPU decides.
local source = [[
__device__ float left(float v) { return v * 0.75f + 0.5f; }
__device__ float right(float v) { return __expf(-v) - 0.875f; }

__device__ float bounce(float v, bool branch_free) {
    for (int step = 0; step < 8; step++) {
        if (branch_free) {
            const float negative = v < 0;
            v = negative * left(v) + (1 - negative) * right(fmaxf(v, 0));
        } else if (v < 0) {
            v = left(v);
        } else {
            v = right(v);
        }
    }
    return v;
}

template <bool FREE> __global__ void branchy(float *y, const float *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = bounce(x[i], FREE);
}

__global__ void plain(float *y, const float *x, int n) {
    for (int i = threadIdx.x + blockIdx.x * 256; i < n; i += gridDim.x * 256)
        y[i] = bounce(x[i], false);
}]]

return {
  name = "branchy",
  source = source,
  kernel = "branchy<BRANCH_FREE>",
  sizes = { 2 ^ 16, 2 ^ 24 },
  any_size = true,
  args = { output("y", "f32"), input("x", "f32"), scalar("n", "i32", function(n) return n end) },
  space = { BRANCH_FREE = { false, true }, threads = { 64, 128, 256, 512, 1024 } },
  launch = function(p) return { block = p.threads } end, -- `threads` is not in the source: no recompile
  reference = { kernel = "plain", launch = { block = 256 } },
}
