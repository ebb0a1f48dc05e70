-- Scales a vector to length 1.
return {
  name = "unit_vector",
  template = "share",
  args = { input("x", "f32"), output("y", "f32") },
  term = "x * x",
  body = "y = x / sqrt(total);",
  sizes = { 1000, 2^14 },
}
