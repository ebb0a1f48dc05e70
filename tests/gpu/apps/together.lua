-- A cooperative launch that waits for its whole grid, and then one in clusters.
return {
  name = "together",
  source = [[
#include <cooperative_groups.h>
__global__ void add_up(const int *x, float *y, int n, int *total) {
    const int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
    for (int i = first; i < n; i += stride)
        atomicAdd(total, x[i]);
    cooperative_groups::this_grid().sync();
    for (int i = first; i < n; i += stride)
        y[i] = *(volatile int *)total;
}
__global__ void add_cluster(float *y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    cooperative_groups::this_cluster().sync();
    if (i < n)
        y[i] += cooperative_groups::this_cluster().num_blocks();
}]],
  sizes = { 5000 },
  any_size = true,
  args = {
    input("x", "i32", { fill = { 0, 3 } }),
    output("y", "f32", { tolerance = { abs = 0 } }),
    scalar("n", "i32", function(n) return n end),
    scratch("total", "i32", { count = 1, zeroed = true }),
  },
  space = { threads = { 64, 256 } },
  steps = {
    { kernel = "add_up", launch = function(p) return { block = p.threads, cooperative = true } end },
    { kernel = "add_cluster", args = { "y", "n" }, launch = { block = 128, cluster = 2 } },
  },
  reference = function(args, n)
    local total = 2
    for i = 0, n - 1 do
      total = total + args.x[i]
    end
    for i = 0, n - 1 do
      args.y[i] = total
    end
  end,
}
