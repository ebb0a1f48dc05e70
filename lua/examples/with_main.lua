-- A kernel from a whole program, with `main` and the host's headers, which nvcc compiles as it stands.
return {
  name = "with_main",
  source = file("with_main.cu"),
  compiler = "nvcc",
  kernel = "polynomial::horner<ITEMS>",
  sizes = { 2 ^ 24 },
  any_size = true,
  args = {
    output("y", "f32"),
    input("x", "f32"),
    scalar("n", "i32", function(n) return n end),
    constant("coefficients", "f32", { count = 16 }),
  },
  space = { THREADS = { 128, 256, 512 }, ITEMS = { 1, 2, 4, 8 } },
  launch = function(p) return { block = p.THREADS, tile = p.THREADS * p.ITEMS } end,
  reference = { kernel = "by_powers", launch = { block = 256 } },
}
