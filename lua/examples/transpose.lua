-- A matrix transpose: a C++ template, with dynamic shared memory.
return {
  name = "transpose",
  source = file("transpose.cu"),
  kernel = "transpose<TILE>",
  sizes = { { 1024, 1024 }, { 8192, 8192 } },
  any_size = true,
  args = {
    output("dst", "f32", { tolerance = {} }), -- a copy must be exact
    input("src", "f32"),
    scalar("width", "i32", function(nx) return nx end),
    scalar("height", "i32", function(_, ny) return ny end),
  },
  space = { TILE = { 16, 32, 64, 128 }, ROWS = { 2, 4, 8, 16 }, PAD = { 0, 1 } },
  constraint = function(p) return p.TILE * p.ROWS <= 1024 end,
  launch = function(p)
    return { block = { p.TILE, p.ROWS }, tile = { p.TILE, p.TILE }, shared = 4 * p.TILE * (p.TILE + p.PAD) }
  end,
  reference = { kernel = "transpose_naive", launch = { block = { 16, 16 } } },
}
