-- GELU(x + bias), where the bias has one value for each column and is broadcast over the rows.
local element = options.type or "bf16"

return {
  name = "broadcast_gelu",
  template = "array",
  dims = { "rows", "cols" },
  types = { T = element },
  fast_math = element:find("16") ~= nil, -- 16 bits round away what it costs in precision
  args = { input("x", "T", { fill = { -4, 4 } }), input("bias", "T", { dims = { "cols" } }), output("y", "T") },
  body = [[
    const float v = x + bias;
    y = 0.5f * v * (1.0f + erff(v * 0.70710678f));
  ]],
  sizes = { { 128, 4096 }, { 16384, 4096 } },
}
