-- Should a thread take a run of neighbouring elements, or should neighbouring threads take
-- neighbouring elements? This is vector addition with both layouts, and both kinds of loop.
return {
  name = "layout",
  template = "map",
  args = { input("a", "f32"), input("b", "f32"), output("c", "f32") },
  body = "c = a + b;",
  sizes = { 498, 2^14, 2^20, 2^26 },
  space = {
    layout = { "coalesced", "contiguous" },
    elems_per_thread = { 1, 4, 16 },
    vector_width = { 1, 4 },
    block_size = { 32, 128, 256 },
    loop = { "one_shot", "grid_stride" },
  },
}
