-- Code that traps on any value that no element has. Each size leaves threads past the end.
local x = input("x", "f32", { fill = { 1, 2 } })
local y = output("y", "f64", { tolerance = { rel = 1e-4 } })
local sum = total("t", "sum", "x")

local cases = {
  rows = { along = "cols", totals = { sum }, holds = "t >= x" },
  columns = { along = "rows", totals = { sum }, holds = "t >= x" },
  scan = {
    along = "cols",
    totals = { total("t", "sum", "1", { running = "inclusive", reverse = true }) },
    args = { x, y, output("s", "f32", { dims = { "rows" } }) },
    holds = "t == cols - i_cols",
    body = "y = x * t; s = cols;",
  },
  groups = {
    split = { cols = { "group", "lane" } },
    extents = { lane = 16 },
    totals = { total("s", "sum", "x", { along = "cols" }), total("t", "sum", "i_lane", { along = "lane" }) },
    holds = "t == 120 && s >= x",
  },
  across = {
    args = { x, y, output("c", "f32", { dims = { "cols" } }) },
    totals = { total("t", "sum", "x", { along = "cols" }), total("u", "sum", "x", { along = "rows" }) },
    holds = "t >= x && u >= x",
    body = "y = x * t; c = u;",
  },
  updated = { args = { inout("x", "f32", { fill = { 1, 2 } }) }, holds = "x > 0", body = "x = -x;" },
}

local case = cases[options.case]
return {
  name = options.case, template = "array", dims = { "rows", "cols" }, sizes = { { 7, 48 } },
  split = case.split, extents = case.extents, along = case.along, totals = case.totals,
  args = case.args or { x, y },
  body = "if (!(" .. case.holds .. ")) __trap(); " .. (case.body or "y = x * t;"),
}
