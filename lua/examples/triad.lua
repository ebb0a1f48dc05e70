-- The STREAM triad, over every axis that the map template has.
return {
  name = "triad",
  template = "map",
  args = { output("a", "f64"), input("b", "f64"), input("c", "f64"), scalar("q", "f64", 3) },
  body = "a = b + q * c;",
  sizes = pow2(12, 27, 3),
  space = {
    elems_per_thread = { 1, 2, 4, 8 },
    vector_width = { 1, 2 },
    block_size = { 128, 256, 1024 },
    loop = { "one_shot", "grid_stride" },
    waves = { 1, 4 },
    layout = { "coalesced", "contiguous" },
    cache_hint = { "none", "streaming" },
  },
}
