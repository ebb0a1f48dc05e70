-- Sums in two orders, which round differently, and once without the last block of 256.
return {
  name = "k",
  source = [[
__global__ void k(float *sum, const float *x, int n) {
    float total = 0;
    for (int block = 0; block < n / 256 - (MODE == 2); block++) {
        float part = 0;
        for (int i = 0; i < 256; i++)
            part += x[MODE == 1 ? n - 1 - (256 * block + i) : 256 * block + i];
        total += part;
    }
    *sum = total;
}]],
  sizes = { 32768 },
  args = { output("sum", "f32", { count = 1 }), input("x", "f32"), scalar("n", "i32", function(n) return n end) },
  space = { MODE = { 0, 1, 2 } },
  launch = { block = 1, grid = 1 },
  reference = function(args, n)
    local total = 0
    for i = 0, n - 1 do
      total = total + args.x[i]
    end
    args.sum[0] = total
  end,
}
