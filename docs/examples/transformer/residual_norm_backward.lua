-- The gradients of residual_norm.lua, from those of both its outputs.
return {
  name = "residual_norm_backward",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("dy", "T"),
    input("dh", "f32"),
    input("h", "f32"),
    input("w", "f32", { dims = { "cols" } }),
    input("rstd", "f32", { dims = { "rows" }, fill = { 0.5, 2 } }),
    output("dresult", "T"),
    output("dx", "f32"),
    output("dw", "f32", { dims = { "cols" } }),
  },
  before = "const float normed = h * rstd, scaled = dy * w;",
  totals = {
    total("dot", "sum", "normed * scaled"),
    total("g", "sum", "normed * dy", { along = "rows" }),
  },
  body = "dx = dh + rstd * (scaled - normed * (dot / cols)); dresult = dx; dw = g;",
  sizes = { { 8192, 768 } },
}
