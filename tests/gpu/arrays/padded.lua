-- The state of these scans has padding between its fields, and half the blocks of a row have no tile.
return {
  name = "padded",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  args = { input("x", "f32"), input("w", "f32"), output("y", "f32"), output("at", "i64") },
  totals = {
    total("low", "min", "w", { running = "inclusive", reverse = true }),
    total("best", "argmax", "x", { running = "exclusive", reverse = true }),
    total("high", "max", "w * w / (1 + fabsf(w))", { running = "inclusive", reverse = true }),
  },
  body = "y = high - low; at = best;",
  sizes = { { 6, 78321 } },
  space = { schedule = "scan", row_blocks = 64, row_threads = 256, vectors_per_thread = 4 },
}
