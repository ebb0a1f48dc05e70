-- Softmax of rows of 2 MiB, which are more than a block's registers can hold.
return {
  name = "long_softmax",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  args = { input("x", "f32", { fill = { -4, 4 } }), output("y", "f32") },
  totals = { total("t", "logsumexp", "x") },
  body = "y = expf(x - t_max) / t_sum;",
  sizes = { { 512, 524288 } },
}
