-- Vector addition: c[i] = a[i] + b[i], in 120 variants at each of 19 sizes.
return {
  name = "vadd",
  template = "map",
  args = { input("a", "f32"), input("b", "f32"), output("c", "f32") },
  body = "c = a + b;",
  sizes = pow2(10, 28),
  space = {
    elems_per_thread = { 1, 2, 4, 8, 16 },
    vector_width = { 1, 2, 4 },
    block_size = { 64, 128, 256, 512, 1024 },
    loop = { "one_shot", "grid_stride" },
  },
}
