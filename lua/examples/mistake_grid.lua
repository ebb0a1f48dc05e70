-- A classic mistake, which `check` warns of and `run` catches: 498 / 16 rounds down to 31 blocks, so
-- elements 496 and 497 are never written. To mend it, delete `grid`; gridtune then rounds up.
return {
  name = "mistake_grid",
  source = [[
__global__ void twice(float *y, const float *x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 2 * x[i];
}]],
  kernel = "twice",
  sizes = { 498 },
  args = { output("y", "f32"), input("x", "f32"), scalar("n", "i32", function(n) return n end) },
  space = { threads = { 16 } },
  launch = function(p, _, n) return { block = p.threads, grid = n // p.threads } end,
  reference = function(args, n)
    for i = 0, n - 1 do
      args.y[i] = 2 * args.x[i]
    end
  end,
}
