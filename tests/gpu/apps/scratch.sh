# Sums that take two launches, which meet in scratch memory. Each takes the size to tune, and
# further options.

# Of the array template. It also takes lists.
tune_total() {
    tune_script total --sizes "$@" <<'LUA'
return {
  name = "total", template = "array", dims = { "n" }, sizes = { 256 },
  args = { input("x", "f32"), output("s", "f32", { dims = {} }) },
  totals = { total("t", "sum", "x") }, body = "s = t;",
  space = { schedule = { "split", "list" }, block_size = 32, row_blocks = 4, vector_width = 1, vectors_per_thread = 1 },
}
LUA
    ok gridtune pin total --config schedule=split "${@:2}"
}

# A kernel of one's own.
tune_parts() {
    tune_script parts --sizes "$@" <<'LUA'
return {
  name = "parts", sizes = { 256 },
  source = [[
    __global__ void add_parts(const float *x, int n, float *parts) {
        float part = 0;
        for (int i = threadIdx.x; i < n; i += 64) part += x[i];
        parts[threadIdx.x] = part;
    }
    __global__ void add_up(const float *parts, float *s) {
        float whole = 0;
        for (int i = 0; i < 64; i++) whole += parts[i];
        *s = whole;
    }]],
  args = { input("x", "f32", { fill = 1 }), output("s", "f32", { count = 1 }),
           scalar("n", "i32", function(n) return n end), scratch("parts", "f32", { count = 64 }) },
  steps = { { kernel = "add_parts", args = { "x", "n", "parts" }, launch = { block = 64, grid = 1 } },
            { kernel = "add_up", args = { "parts", "s" }, launch = { block = 1, grid = 1 } } },
  reference = function(args, n) args.s[0] = n end,
}
LUA
}
