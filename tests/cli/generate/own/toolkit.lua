return {
  name = "k",
  source = file("toolkit.cu"),
  sizes = { 64 },
  args = { output("y", "f16", { count = 1 }), input("x", "bf16", { fill = -0.5 }) },
  space = { BLOCK_THREADS = { 64 } },
  launch = { block = 64 },
  reference = function(args) args.y[0] = 32 end,
}
