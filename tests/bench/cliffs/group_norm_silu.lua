-- Group norm of NCHW images with a weight and a bias, followed by SiLU. The variance is a second
-- total, which needs the first.
local PER_CHANNEL = { dims = { "groups", "channels" } }
local CENTRED = "(x - x_sum / (channels * pixels))"

return {
  name = "group_norm_silu",
  template = "array",
  dims = { "batch", "groups", "channels", "pixels" },
  along = { "channels", "pixels" },
  args = {
    input("x", "bf16"),
    input("weight", "bf16", PER_CHANNEL),
    input("bias", "bf16", PER_CHANNEL),
    scalar("eps", "f32", 1e-5),
    output("y", "bf16"),
  },
  totals = { total("x_sum", "sum", "x"), total("squares", "sum", CENTRED .. " * " .. CENTRED) },
  body = "const float normed = " .. CENTRED .. [[ * rsqrtf(squares / (channels * pixels) + eps) * weight + bias;
    y = normed / (1.0f + expf(-normed));
  ]],
  sizes = { { 16, 32, 10, 4096 } },
}
