-- Rotary position embedding, in place, on the queries within a packed array of queries, keys and
-- values. `low` and `high` are the two halves of each head, which interleave without touching.
local function packed(_, heads, half)
  return { 3 * heads * 2 * half, 2 * half, 1 }
end

return {
  name = "rope",
  template = "array",
  dims = { "tokens", "heads", "half" },
  types = { T = options.type or "bf16" },
  args = {
    inout("low", "T", { strides = packed }),
    inout("high", "T", { strides = packed, view = { of = "low", offset = function(_, _, half) return half end } }),
    input("cosine", "f32", { dims = { "tokens", "half" } }),
    input("sine", "f32", { dims = { "tokens", "half" } }),
  },
  body = [[
    const float a = low, b = high;
    low = a * cosine - b * sine;
    high = b * cosine + a * sine;
  ]],
  sizes = { { 16, 32, 64 }, { 8192, 32, 64 } },
}
