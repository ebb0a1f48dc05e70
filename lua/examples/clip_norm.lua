-- Scales gradients down so that their norm is at most `limit`, and gives the norm that they had. In a
-- call with lists of arrays, it is the norm of them all.
return {
  name = "clip_norm",
  template = "array",
  dims = { "n" },
  types = { T = options.type or "f32" },
  args = { inout("gradient", "T"), scalar("limit", "f32", 1), output("norm", "f32", { dims = {} }) },
  totals = { total("squares", "sum", "gradient * gradient") },
  body = [[
    norm = sqrtf(squares);
    const float scale = limit / (norm + 1e-6f);
    gradient *= scale > 1 ? 1 : scale;
  ]],
  sizes = { 2 ^ 16, 2 ^ 22, 2 ^ 26 },
}
