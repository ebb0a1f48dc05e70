-- Two launches that are verified, timed and stored as one variant, with a buffer between them.
return {
  name = "two_pass",
  source = file("two_pass.cu"),
  sizes = { 2^16, 2^23 },
  any_size = true,
  args = {
    input("x", "f32", { fill = { 0, 1 } }),
    scalar("n", "i64", function(n) return n end),
    output("total", "f32", { count = 1, tolerance = { rel = 1e-5 } }),
    scratch("partials", "f32", { per_block = 1 }),
  },
  space = { BLOCK = { 128, 256, 512 }, ITEMS = { 2, 8 }, blocks = { 256, 1024 } },
  steps = {
    {
      kernel = "partial_sums",
      args = { "x", "n", "partials" },
      launch = function(p) return { block = p.BLOCK, tile = p.BLOCK * p.ITEMS, max_blocks = p.blocks } end,
    },
    {
      kernel = "final_sum",
      args = { "partials", { blocks = 1 }, "total" }, -- the number of blocks in step 1
      launch = function(p) return { block = p.BLOCK, grid = 1 } end,
    },
  },
  reference = function(args, n)
    local total = 0
    for i = 0, n - 1 do
      total = total + args.x[i]
    end
    args.total[0] = total
  end,
}
