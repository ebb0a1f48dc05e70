-- A tiled 9x9 convolution, with its filter in constant memory.
return {
  name = "convolution",
  source = file("convolution.cu"),
  kernel = "convolve",
  sizes = { { 4096, 4096 } },
  any_size = true,
  args = {
    output("dst", "f32"),
    input("src", "f32", { count = function(nx, ny) return (nx + 8) * (ny + 8) end }),
    scalar("width", "i32", function(nx) return nx end),
    scalar("height", "i32", function(_, ny) return ny end),
    constant("filter", "f32", { count = 81 }),
  },
  space = { BX = { 16, 32, 64, 128 }, BY = { 2, 4, 8, 16 }, TX = { 1, 2, 4 }, TY = { 1, 2, 4, 8 }, PAD = { 0, 1 } },
  constraint = function(p)
    local shared_bytes = 4 * (p.BX * p.TX + 8 + p.PAD) * (p.BY * p.TY + 8)
    return p.BX * p.BY >= 64 and p.BX * p.BY <= 1024 and shared_bytes <= 48 * 1024
  end,
  launch = function(p) return { block = { p.BX, p.BY }, tile = { p.BX * p.TX, p.BY * p.TY } } end,
  reference = { kernel = "convolve_naive", launch = { block = { 16, 16 } } },
}
