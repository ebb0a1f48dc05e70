-- Batch norm of NCHW images, in training. The total runs along three dims that are not neighbours.
-- As in PyTorch, the running variance is the unbiased one.
local function per_channel(fill)
  return { dims = { "channels" }, fill = fill }
end

return {
  name = "batchnorm",
  template = "array",
  dims = { "batch", "channels", "height", "width" },
  along = { "batch", "height", "width" },
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    input("w", "f32", per_channel()),
    input("b", "f32", per_channel()),
    inout("running_mean", "f32", per_channel()),
    inout("running_var", "f32", per_channel({ 0.5, 2 })),
    scalar("momentum", "f32", 0.1),
    scalar("eps", "f32", 1e-5),
    output("y", "T"),
  },
  totals = { total("m", "moments", "x") },
  body = [[
    const float count = batch * height * width;
    y = (x - m_mean) * rsqrtf(m_var + eps) * w + b;
    running_mean += momentum * (m_mean - running_mean);
    running_var += momentum * (m_var * (count / fmaxf(count - 1, 1)) - running_var);
  ]],
  sizes = { { 32, 512, 7, 7 }, { 32, 64, 112, 112 }, { 128, 256, 55, 55 } },
}
