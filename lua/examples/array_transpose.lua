-- A transpose: y is stored with its dims the other way round. transpose.lua tunes one written by hand.
return {
  name = "array_transpose",
  template = "array",
  dims = { "rows", "cols" },
  types = { T = options.type or "f32" },
  args = { input("x", "T"), output("y", "T", { dims = { "cols", "rows" } }) },
  body = "y = x;",
  sizes = { { 1024, 1024 }, { 8191, 8193 }, { 8192, 8192 } },
}
