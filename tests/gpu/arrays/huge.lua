local x, y = input("x", "u8"), output("y", "u8")
local cases = {
  add = { args = { x, input("bias", "u8", { dims = { "rows" } }), y }, body = "y = x + bias;" },
  turn = { args = { x, output("y", "u8", { dims = { "cols", "rows" } }) }, body = "y = x;" },
  centre = {
    args = { x, y, output("sum", "i64", { dims = { "rows" } }) },
    totals = { total("t", "sum", "x") }, body = "sum = t; y = x + t;",
  },
}
local script = cases[options.case]
script.name, script.template, script.dims = options.case, "array", { "rows", "cols" }
script.sizes = { { 1, 2^24 }, { 1024, 65540 }, { 2^20, 16 } }
return script
