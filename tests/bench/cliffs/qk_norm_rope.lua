-- RMSNorm of each attention head, followed by the rotary embedding. The rotation pairs the two sides
-- of a head, so an element reads its partner through a halo that wraps round a dim of two.
local ANGLES = { dims = { "tokens", "half" } }

return {
  name = "qk_norm_rope",
  template = "array",
  dims = { "tokens", "heads", "side", "half" },
  along = { "side", "half" },
  args = {
    input("x", "bf16", { halo = { 0, 0, 1, 0 }, edge = "wrap" }),
    input("weight", "bf16", { dims = { "side", "half" }, halo = { 1, 0 }, edge = "wrap" }),
    input("cosine", "f32", ANGLES),
    input("sine", "f32", ANGLES),
    scalar("eps", "f32", 1e-6),
    output("y", "bf16"),
  },
  totals = { total("squares", "sum", "x * x") },
  body = [[
    y = rsqrtf(squares / (side * half) + eps) *
        (x * weight * cosine + (i_side ? sine : -sine) * x(0, 0, 1, 0) * weight(1, 0));
  ]],
  sizes = { { 8192, 32, 2, 64 } },
}
