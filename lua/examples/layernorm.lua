-- Layer norm. The second total uses the first, so it takes a second pass over the registers, and
-- loses nothing where the mean is large.
return {
  name = "layernorm",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    input("w", "T", { dims = { "cols" } }),
    input("b", "T", { dims = { "cols" } }),
    scalar("eps", "f32", 1e-5),
    output("y", "T"),
  },
  totals = {
    total("sum", "sum", "x"),
    total("squares", "sum", "(x - sum / cols) * (x - sum / cols)"),
  },
  body = "y = (x - sum / cols) * rsqrtf(squares / cols + eps) * w + b;",
  sizes = { { 4096, 768 }, { 262144, 64 }, { 16384, 4096 } },
}
