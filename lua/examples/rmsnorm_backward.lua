-- The gradient of RMSNorm's input, from the rstd that rmsnorm.lua saved.
return {
  name = "rmsnorm_backward",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    input("w", "T", { dims = { "cols" } }),
    input("rstd", "f32", { dims = { "rows" }, fill = { 0.5, 2 } }),
    input("dy", "T"),
    output("dx", "T"),
  },
  before = "const float normed = x * rstd, scaled = dy * w;",
  totals = { total("dot", "sum", "normed * scaled") },
  body = "dx = rstd * (scaled - normed * (dot / cols));",
  sizes = { { 4096, 768 }, { 16384, 4096 } },
}
