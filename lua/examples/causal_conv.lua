-- A causal convolution of four taps along time, with weights for each channel, and then SiLU, as in Mamba.
-- Each step sees itself and the three before it, and zeros before the start.
local whole = { "batch", "channels", "time" }
local element = options.type or "bf16"

return {
  name = "causal_conv",
  template = "array",
  dims = whole,
  extents = { tap = 4 },
  over = { "batch", "channels", "time", "tap" },
  along = "tap",
  types = { T = element },
  fast_math = element:find("16") ~= nil, -- 16 bits round away what it costs in precision
  args = {
    input("x", "T", { dims = whole, at = { time = "i_time + i_tap - 3" }, edge = 0 }),
    input("w", "T", { dims = { "channels", "tap" } }),
    output("y", "T", { dims = whole }),
  },
  totals = { total("t", "sum", "x * w") },
  body = "y = t / (1 + expf(-t));",
  sizes = { { 1, 1536, 512 }, { 8, 4096, 4096 } },
}
