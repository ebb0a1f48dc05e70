-- Turns an array of structures with three fields into a structure of arrays.
return {
  name = "aos",
  template = "array",
  dims = { "points", "fields" },
  args = { input("interleaved", "f32"), output("planar", "f32", { dims = { "fields", "points" } }) },
  body = "planar = interleaved;",
  sizes = { { 1 << 24, 3 } },
}
