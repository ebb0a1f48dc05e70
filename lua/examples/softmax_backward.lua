-- The gradient of softmax's input, from its output y and that output's gradient dy.
return {
  name = "softmax_backward",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = { input("y", "T", { fill = { 0, 0.01 } }), input("dy", "T"), output("dx", "T") },
  totals = { total("dot", "sum", "y * dy") },
  body = "dx = y * (dy - dot);",
  sizes = { { 4096, 768 }, { 16384, 4096 } },
}
