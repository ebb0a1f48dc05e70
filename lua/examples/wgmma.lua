-- A matrix product for sm_90a, whose tiles arrive through tensor maps. A size is n x m x k.
local ALL = 1 << 30 -- a block runs through the whole of k

return {
  name = "wgmma",
  source = file("wgmma.cu"),
  kernel = "product",
  flags = { "-arch=sm_90a" },
  sizes = { { 2048, 2048, 2048 } },
  size_multiple = { 2, 1, 8 },
  args = {
    input("a", "bf16", { count = function(_, m, k) return m * k end }),
    input("b", "bf16", { count = function(n, _, k) return n * k end }),
    output("c", "f32", { count = function(n, m) return m * n end, tolerance = { abs = 1e-3, rel = 1e-4 } }),
    scalar("n", "i32", function(n) return n end),
    scalar("m", "i32", function(_, m) return m end),
    scalar("k", "i32", function(_, _, k) return k end),
    -- A caller passes a and b, and the kernel gets these in their place.
    tensor_map("a_tiles", {
      of = "a",
      shape = function(_, m, k) return { k, m } end,
      box = function(p) return { 64, 64 * p.GROUPS } end,
      swizzle = 128,
    }),
    tensor_map("b_tiles", {
      of = "b",
      shape = function(n, _, k) return { k, n } end,
      box = function(p) return { 64, p.COLS } end,
      swizzle = 128,
    }),
  },
  space = { GROUPS = { 1, 2 }, COLS = { 128, 256 }, STAGES = { 2, 3, 4 } },
  launch = function(p)
    local rows = 64 * p.GROUPS
    return {
      block = 128 * p.GROUPS + 32,
      tile = { p.COLS, rows, ALL },
      shared = p.STAGES * (rows + p.COLS) * 128 + 1024,
    }
  end,
  reference = { kernel = "product_naive", launch = { block = { 16, 16 }, tile = { 16, 16, ALL } } },
}
