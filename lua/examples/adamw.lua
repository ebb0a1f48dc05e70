-- One step of AdamW, with its moments in float. With one dim, a call may pass lists of arrays: all
-- the parameters of a model at once.
return {
  name = "adamw",
  template = "array",
  dims = { "n" },
  types = { T = options.type or "f32" },
  args = {
    inout("weight", "T"),
    input("gradient", "T"),
    inout("mean", "f32"),
    inout("variance", "f32", { fill = { 0.1, 1 } }),
    scalar("rate", "f32", 0.1),
    scalar("beta1", "f32", 0.9),
    scalar("beta2", "f32", 0.999),
    scalar("eps", "f32", 1e-8),
    scalar("decay", "f32", 0.01),
    scalar("bias1", "f32", 0.5), -- 1 - beta1^step
    scalar("bias2", "f32", 0.5), -- 1 - beta2^step
  },
  body = [[
    mean += (1 - beta1) * (gradient - mean);
    variance += (1 - beta2) * (gradient * gradient - variance);
    weight = weight * (1 - rate * decay) - rate / bias1 * mean / (sqrtf(variance) * rsqrtf(bias2) + eps);
  ]],
  sizes = { 2 ^ 16, 2 ^ 22, 2 ^ 26 },
}
