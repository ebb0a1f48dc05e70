-- A linear layer with 4-bit weights, on one token. A word packs eight weights, and a group of words has one scale.
return {
  name = "gemv_int4",
  template = "array",
  dims = { "rows", "groups", "words", "nibbles" },
  along = { "groups", "words", "nibbles" },
  args = {
    input("packed", "i32", { dims = { "rows", "groups", "words" }, fill = { -(1 << 31), (1 << 31) - 1 } }),
    input("scale", "bf16", { dims = { "rows", "groups" }, fill = { 0.5, 2 } }),
    input("x", "bf16", { dims = { "groups", "words", "nibbles" } }),
    output("y", "bf16", { dims = { "rows" } }),
  },
  totals = { total("dot", "sum", "(((packed >> (4 * (int)i_nibbles)) & 0xf) - 8) * scale * x") },
  body = "y = dot;",
  sizes = { { 14336, 32, 16, 8 } },
}
