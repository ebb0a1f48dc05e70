-- Group norm of 32x64x256x256 images in eight groups. A row is 2 MiB.
return {
  name = "group_norm",
  template = "array",
  dims = { "batch", "groups", "channels", "height", "width" },
  along = { "channels", "height", "width" },
  args = { input("x", "f32"), scalar("eps", "f32", 1e-5), output("y", "f32") },
  totals = { total("m", "moments", "x") },
  body = "y = (x - m_mean) * rsqrtf(m_var + eps);",
  sizes = { { 32, 8, 8, 256, 256 } },
}
