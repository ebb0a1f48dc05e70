-- Layer norm. The total `moments` gives the mean and the variance in one pass. It loses nothing where
-- the mean is large, and is exact for a row of equal values.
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
  totals = { total("m", "moments", "x") },
  body = "y = (x - m_mean) * rsqrtf(m_var + eps) * w + b;",
  sizes = { { 4096, 768 }, { 262144, 64 }, { 16384, 4096 } },
}
