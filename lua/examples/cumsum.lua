-- The running sum along each row. Its bits are the same on every run, however long the row.
return {
  name = "cumsum",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "f32" },
  args = { input("x", "T"), output("y", "T") },
  totals = { total("t", "sum", "x", { running = "inclusive" }) },
  body = "y = t;",
  sizes = { { 8192, 4096 }, { 32, 131072 }, { 1, 2 ^ 26 } },
}
