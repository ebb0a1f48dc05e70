-- Unpacks the weights of gemv_int4.lua. The shifts are an input, so that some input spans `nibbles`.
return {
  name = "int4_dequant",
  template = "array",
  dims = { "rows", "groups", "words", "nibbles" },
  args = {
    input("packed", "i32", { dims = { "rows", "groups", "words" }, fill = { -(1 << 31), (1 << 31) - 1 } }),
    input("scale", "bf16", { dims = { "rows", "groups" }, fill = { 0.5, 2 } }),
    input("shift", "i32", { dims = { "nibbles" }, fill = function(nibble) return nibble % 8 * 4 end }),
    output("y", "bf16"),
  },
  body = "y = (((packed >> shift) & 0xf) - 8) * scale;",
  sizes = { { 14336, 32, 16, 8 } },
}
