-- A linear layer on four tokens. Each weight serves all four, but need be read only once.
return {
  name = "gemv_batch",
  template = "array",
  dims = { "tokens", "outputs", "inputs" },
  along = "inputs",
  args = {
    input("weight", "bf16", { dims = { "outputs", "inputs" } }),
    input("x", "bf16", { dims = { "tokens", "inputs" } }),
    output("y", "bf16", { dims = { "tokens", "outputs" } }),
  },
  totals = { total("dot", "sum", "weight * x") },
  body = "y = dot;",
  sizes = { { 4, 14336, 4096 } },
}
