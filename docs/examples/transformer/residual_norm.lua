-- Adds a layer's result to the residual stream, and norms the sum for the next layer. The stream is f32, and
-- the layers take T. A compiler cannot fuse anything into an operator, so the sum and the casts are part of it.
return {
  name = "residual_norm",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("result", "T"),
    input("x", "f32"),
    input("w", "f32", { dims = { "cols" } }),
    scalar("eps", "f32", 1e-5),
    output("h", "f32"),
    output("y", "T"),
    output("rstd", "f32", { dims = { "rows" } }),
  },
  before = "h = x + result;",
  totals = { total("squares", "sum", "h * h") },
  body = "rstd = rsqrtf(squares / cols + eps); y = h * rstd * w;",
  sizes = { { 8192, 768 } },
}
