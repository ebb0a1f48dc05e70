-- Softmax along each row. A logsumexp named t also gives t_max, and t_sum of exp(x - t_max).
local element = options.type or "bf16"

return {
  name = "softmax",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = element },
  fast_math = element:find("16") ~= nil, -- 16 bits round away what it costs in precision
  args = { input("x", "T", { fill = { -4, 4 } }), output("y", "T") },
  totals = { total("t", "logsumexp", "x") },
  body = "y = expf(x - t_max) / t_sum;",
  sizes = {
    { 8, 4096 }, { 128, 4096 }, { 4096, 768 }, { 262144, 64 }, { 16384, 4096 },
    { 4096, 16384 }, { 32, 131072 }, { 1024, 131072 }, { 65536, 197 }, { 2048, 50257 },
  },
}
