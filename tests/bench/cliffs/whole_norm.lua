-- Scales a vector to unit length. Every element needs the one total of the whole array.
return {
  name = "whole_norm",
  template = "array",
  dims = { "items" },
  args = { input("x", "f32"), output("y", "f32") },
  totals = { total("squares", "sum", "x * x") },
  body = "y = x / sqrtf(squares);",
  sizes = { 1 << 29 },
}
