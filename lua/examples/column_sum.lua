-- The sum of each column, as for the gradient of a bias. It is added up in float, and rounded once.
return {
  name = "column_sum",
  template = "array",
  dims = { "rows", "cols" },
  along = "rows",
  types = { T = options.type or "bf16" },
  args = { input("x", "T"), output("s", "T", { dims = { "cols" } }) },
  totals = { total("t", "sum", "x") },
  body = "s = t;",
  sizes = { { 4096, 768 }, { 16384, 4096 }, { 1048576, 64 } },
}
