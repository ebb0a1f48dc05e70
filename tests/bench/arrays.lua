-- The cases of arrays.py that are no bundled example. options.case picks one.
local ROWS, IMAGES = { "rows", "cols" }, { "n", "c", "h", "w" }
local x, y = input("x", "bf16"), output("y", "bf16")
local weight, eps = input("weight", "bf16", { dims = { "cols" } }), scalar("eps", "f32", 1e-5)

local cases = {
  rms = {
    dims = ROWS, along = "cols", args = { x, weight, eps, y },
    totals = { total("squares", "sum", "x * x") },
    body = "y = x * rsqrtf(squares / cols + eps) * weight;",
  },
  layer = {
    dims = ROWS, along = "cols", args = { x, weight, eps, y },
    totals = { total("sum", "sum", "x"), total("squares", "sum", "(x - sum / cols) * (x - sum / cols)") },
    body = "y = (x - sum / cols) * rsqrtf(squares / cols + eps) * weight;",
  },
  nchw_scale = {
    dims = IMAGES, args = { x, input("s", "bf16", { dims = { "c" } }), input("b", "bf16", { dims = { "c" } }), y },
    body = "y = fmaxf(x * s + b, 0.0f);",
  },
  add_transposed = {
    dims = ROWS, args = { x, input("t", "bf16", { dims = { "cols", "rows" } }), y }, body = "y = x + t;",
  },
  nchw_to_nhwc = {
    dims = IMAGES, args = { x, output("y", "bf16", { dims = { "n", "h", "w", "c" } }) }, body = "y = x;",
  },
}

local script = cases[options.case]
script.name, script.template = options.case, "array"
return script
