-- RMSNorm. The weight has one value for each column, and rstd, which the gradient needs, one for each row.
return {
  name = "rmsnorm",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    input("w", "T", { dims = { "cols" } }),
    scalar("eps", "f32", 1e-5),
    output("y", "T"),
    output("rstd", "f32", { dims = { "rows" } }),
  },
  totals = { total("squares", "sum", "x * x") },
  body = "rstd = rsqrtf(squares / cols + eps); y = x * rstd * w;",
  sizes = { { 8, 4096 }, { 128, 4096 }, { 4096, 768 }, { 16384, 4096 } },
}
