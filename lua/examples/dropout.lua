-- Dropout. The seed is on the device, so a CUDA graph draws anew whenever it has been changed.
-- A draw depends only on the seed and the index: the same call on the gradient is the backward pass,
-- and no mask is stored.
return {
  name = "dropout",
  template = "array",
  dims = { "rows", "cols" },
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T"),
    input("seed", "u64", { dims = {} }),
    scalar("p", "f32", 0.1),
    output("y", "T"),
  },
  body = [[
    const float scale = 1 / (1 - p); // outside the branch, so that a thread divides once
    y = gt_random(seed, i) < p ? 0 : x * scale;
  ]],
  sizes = { { 4096, 768 }, { 16384, 4096 } },
}
