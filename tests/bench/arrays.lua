-- The cases of arrays.py that are no bundled example. options.case picks one, and options.type
-- is the type of its arrays.
local ROWS, IMAGES = { "rows", "cols" }, { "n", "c", "h", "w" }
local T = options.type or "bf16"
local x, y, padded = input("x", T), output("y", T), input("x", T, { halo = 1 })
local running = total("t", "sum", "x", { running = "inclusive" })
local weight, eps = input("weight", T, { dims = { "cols" } }), scalar("eps", "f32", 1e-5)

local cases = {
  rms = {
    dims = ROWS, along = "cols", args = { x, weight, eps, y },
    totals = { total("squares", "sum", "x * x") },
    body = "y = x * rsqrtf(squares / cols + eps) * weight;",
  },
  layer = {
    dims = ROWS, along = "cols", args = { x, weight, eps, y },
    totals = { total("m", "moments", "x") },
    body = "y = (x - m_mean) * rsqrtf(m_var + eps) * weight;",
  },
  nchw_scale = {
    dims = IMAGES, args = { x, input("s", T, { dims = { "c" } }), input("b", T, { dims = { "c" } }), y },
    body = "y = fmaxf(x * s + b, 0.0f);",
  },
  add_transposed = {
    dims = ROWS, args = { x, input("t", T, { dims = { "cols", "rows" } }), y }, body = "y = x + t;",
  },
  nchw_to_nhwc = {
    dims = IMAGES, args = { x, output("y", T, { dims = { "n", "h", "w", "c" } }) }, body = "y = x;",
  },
  channel_sum = {
    dims = IMAGES, along = { "n", "h", "w" }, args = { x, output("s", T, { dims = { "c" } }) },
    totals = { total("t", "sum", "x") }, body = "s = t;",
  },
  flat_cumsum = { dims = { "n" }, args = { x, y }, totals = { running }, body = "y = t;" },
  column_cumsum = { dims = ROWS, along = "rows", args = { x, y }, totals = { running }, body = "y = t;" },
  star5 = {
    dims = ROWS, args = { padded, y }, body = "y = x(-1, 0) + x(1, 0) + x(0, -1) + x(0, 1) - 4 * x;",
  },
  star7 = {
    dims = { "planes", "rows", "cols" }, args = { padded, y },
    body = "y = x(-1, 0, 0) + x(1, 0, 0) + x(0, -1, 0) + x(0, 1, 0) + x(0, 0, -1) + x(0, 0, 1) - 6 * x;",
  },
  masked_dropout = {
    dims = ROWS, args = { x, input("seed", "u64", { dims = {} }), scalar("p", "f32", 0.1), output("kept", "bool"), y },
    body = "const float scale = 1 / (1 - p); kept = gt_random(seed, i) >= p; y = kept ? x * scale : 0;",
  },
}

local script = cases[options.case]
script.name, script.template = options.case, "array"
return script
