-- A residual add and an RMSNorm in one pass. `before` updates the residual, and the norm sees the sum
-- before it is rounded.
return {
  name = "add_rmsnorm",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    inout("residual", "T"),
    input("w", "T", { dims = { "cols" } }),
    scalar("eps", "f32", 1e-5),
    output("y", "T"),
  },
  before = "residual += x;",
  totals = { total("squares", "sum", "residual * residual") },
  body = "y = residual * rsqrtf(squares / cols + eps) * w;",
  sizes = { { 8, 4096 }, { 16384, 4096 } },
}
