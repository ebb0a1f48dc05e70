-- A tiled matrix product with thousands of configs: too many to try, so a model guides the search.
return {
  name = "matmul",
  source = file("matmul.cu"),
  sizes = { { 2048, 2048 } },
  args = { output("c", "f32"), input("a", "f32"), input("b", "f32"), scalar("n", "i32", function(nx) return nx end) },
  space = {
    BX = { 8, 16, 32, 64 },
    BY = { 4, 8, 16, 32 },
    TX = { 1, 2, 4, 8 },
    TY = { 1, 2, 4, 8, 16 },
    BK = { 8, 16, 32 },
    UNROLL = { 1, 4, 8 },
    PAD = { 0, 4 },
    INTERLEAVE = { 0, 1 },
  },
  constraint = function(p)
    local threads = p.BX * p.BY
    return threads >= 64 and threads <= 1024 and p.BX * p.TX <= 128 and p.BY * p.TY <= 128
  end,
  launch = function(p) return { block = { p.BX, p.BY }, tile = { p.BX * p.TX, p.BY * p.TY } } end,
  reference = { kernel = "matmul_naive", launch = { block = { 32, 8 } } },
}
