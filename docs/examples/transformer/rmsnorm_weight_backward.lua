-- The gradient of RMSNorm's weight. It is a sum over the rows, where that of the input is one over the columns.
return {
  name = "rmsnorm_weight_backward",
  template = "array",
  dims = { "rows", "cols" },
  along = "rows",
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    input("rstd", "f32", { dims = { "rows" }, fill = { 0.5, 2 } }),
    input("dy", "T"),
    output("dw", "T", { dims = { "cols" } }),
  },
  totals = { total("t", "sum", "dy * x * rstd") },
  body = "dw = t;",
  sizes = { { 8192, 768 } },
}
