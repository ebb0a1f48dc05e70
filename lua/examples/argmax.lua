-- The place of the largest value in each row, as in greedy decoding. The first tie or NaN wins.
return {
  name = "argmax",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = { input("x", "T"), output("index", "i64", { dims = { "rows" } }) },
  totals = { total("best", "argmax", "x") },
  body = "index = best;",
  sizes = { { 32, 131072 }, { 2048, 50257 } },
}
