-- Its input is twice as long as the size. Each size has another winner, and the one of 256 threads
-- is right only where the constraint allows it.
return {
  name = options.name, kernel = "pairs", sizes = { 512, 2048, 8192 }, any_size = options.any_size,
  source = [[
    __global__ void pairs(const float *x, float *y, long long n) {
        const long long i = blockIdx.x * BLOCK + threadIdx.x;
        __nanosleep(BLOCK == (n < 1024 ? 64 : n < 4096 ? 256 : 128) ? 0 : 30 * BLOCK);
        if (i < n && (BLOCK < 256 || i < 2048))
            y[i] = x[2 * i] + x[2 * i + 1];
    }]],
  args = { input("x", "f32", { count = function(n) return 2 * n end }), output("y", "f32"),
           scalar("n", "i64", function(n) return n end) },
  space = { BLOCK = { 64, 128, 256 } },
  constraint = function(p, _, n) return p.BLOCK < 256 or n <= 2048 end,
  launch = function(p) return { block = p.BLOCK } end,
  reference = function(args, n)
    for i = 0, n - 1 do
      args.y[i] = args.x[2 * i] + args.x[2 * i + 1]
    end
  end,
}
