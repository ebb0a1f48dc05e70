-- A classic mistake, which `gridtune run` catches: each thread is to do four elements, but with
-- i * 128 + tid the threads of one block redo those of the next, and the end is never written.
-- To mend it, start each block at its own tile: tid = blockIdx.x * 512 + threadIdx.x.
return {
  name = "mistake_overlap",
  source = [[
__global__ void twice(float *y, const float *x, int n) {
    const int tid = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 0; i < 4; i++)
        if (i * 128 + tid < n)
            y[i * 128 + tid] = 2 * x[i * 128 + tid];
}]],
  kernel = "twice",
  sizes = { 4096 },
  args = { output("y", "f32"), input("x", "f32"), scalar("n", "i32", function(n) return n end) },
  launch = { block = 128, tile = 4 * 128 },
  reference = function(args, n)
    for i = 0, n - 1 do
      args.y[i] = 2 * args.x[i]
    end
  end,
}
