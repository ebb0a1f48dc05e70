-- Quantises each row to fp8, so that x is about q * scale. 448 is the largest e4m3, and the floor
-- under the scale keeps a row of zeros from becoming NaN. fmaxf there would hide a row's NaN.
return {
  name = "quantize_fp8",
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  types = { T = options.type or "bf16" },
  args = {
    input("x", "T", { fill = { -4, 4 } }),
    output("q", "e4m3"),
    output("scale", "f32", { dims = { "rows" } }),
  },
  totals = { total("largest", "max", "fabsf(x)") },
  body = "scale = (largest < 1e-12f ? 1e-12f : largest) / 448; q = x * (1 / scale);",
  sizes = { { 128, 4096 }, { 16384, 4096 } },
}
