-- The space on which tuning speed is measured: 144 variants at eight sizes.
return {
  name = "vadd144",
  template = "map",
  args = { input("a", "f32"), input("b", "f32"), output("c", "f32") },
  body = "c = a + b;",
  sizes = pow2(10, 24, 2),
  space = {
    vector_width = { 1, 2, 4 },
    elems_per_thread = pow2(0, 5),
    block_size = pow2(5, 10),
    loop = { "one_shot", "grid_stride" },
  },
  constraint = function(p) return p.elems_per_thread <= 8 * p.vector_width end,
}
