-- Batch norm, in training, of images that are stored with their channels last.
local CHANNELS_LAST = { dims = { "batch", "height", "width", "channels" } }

return {
  name = "batch_norm",
  template = "array",
  dims = { "batch", "channels", "height", "width" },
  along = { "batch", "height", "width" },
  args = { input("x", "bf16", CHANNELS_LAST), scalar("eps", "f32", 1e-5), output("y", "bf16", CHANNELS_LAST) },
  totals = { total("m", "moments", "x") },
  body = "y = (x - m_mean) * rsqrtf(m_var + eps);",
  sizes = { { 256, 64, 56, 56 } },
}
