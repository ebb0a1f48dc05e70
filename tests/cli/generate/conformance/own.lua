-- The sample of a script that brings its kernel. It has no scalar, since the client knows no values.
return {
  name = "twice", size_multiple = 64, sizes = { 1024 },
  source = [[
    __global__ void twice(float *y, const float *x) {
        const int i = blockIdx.x * BLOCK + threadIdx.x;
        y[i] = 2 * x[i];
    }
    __global__ void naive(float *y, const float *x) { y[blockIdx.x] = x[blockIdx.x] + x[blockIdx.x]; }]],
  args = { output("y", "f32"), input("x", "f32") },
  space = { BLOCK = { 32, 64 } },
  launch = function(p) return { block = p.BLOCK } end,
  reference = { kernel = "naive", launch = { block = 1 } },
}
