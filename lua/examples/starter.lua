-- A gridtune script. `gridtune check` validates it with no GPU, and `gridtune run` tunes it.
return {
  -- Results are stored, queried and launched under this name.
  name = "starter",

  -- "map" works element by element. "reduce" gives one value: see `gridtune emit sum.lua`.
  template = "map",

  -- In the order in which an application passes them. Types: f16 bf16 f32 f64 i8 ... u64.
  args = {
    scalar("scale", "f32", 0.5),
    input("a", "f32"),
    input("b", "f32", { fill = { 0, 10 } }), -- by default, seeded random values from -1 to 1
    output("c", "f32"),
  },

  -- CUDA for one element. It may also use the index i and the element count n.
  body = "c = scale * a + sqrtf(b);",

  -- The sizes to tune at; those between them are answered too. pow2(10, 24, 2) is 2^10, 2^12 ...
  sizes = { 498, pow2(10, 24, 2) },

  -- The variants to try. Leave `space` out, and gridtune derives one.
  space = {
    elems_per_thread = { 1, 2, 4, 8 },
    vector_width = { 1, 4 }, -- 4 floats make a float4
    block_size = { 128, 256, 512 },
    loop = { "one_shot", "grid_stride" },
  },

  -- Drops the variants for which it is false.
  constraint = function(p)
    return p.elems_per_thread * p.block_size <= 2048
  end,
}
