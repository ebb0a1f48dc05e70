-- The luma of interleaved RGB pixels, with weights in 256ths. A row is three bytes.
return {
  name = "grey",
  template = "array",
  dims = { "pixels", "colours" },
  along = "colours",
  args = { input("rgb", "u8", { fill = { 0, 255 } }), output("luma", "u8", { dims = { "pixels" } }) },
  totals = { total("weighted", "sum", "rgb * (i_colours == 0 ? 77 : i_colours == 1 ? 150 : 29)") },
  body = "luma = weighted >> 8;",
  sizes = { { 1 << 24, 3 } },
}
