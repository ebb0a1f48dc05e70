-- Quantises to NVFP4: 4-bit floats, two to a byte, with an e4m3 scale for each group of 16.
-- The two values of a byte come from interleaved views of one array.
local function every_other(_, groups, pairs_in_group)
  return { 2 * groups * pairs_in_group, 2 * pairs_in_group, 2 }
end

return {
  name = "nvfp4_quant",
  template = "array",
  dims = { "tokens", "groups", "pairs" },
  along = "pairs",
  args = {
    input("even", "bf16", { strides = every_other, fill = { -4, 4 } }),
    input("odd", "bf16", { strides = every_other, view = { of = "even", offset = 1 } }),
    output("packed", "u8"),
    output("scale", "e4m3", { dims = { "tokens", "groups" } }),
  },
  helpers = [[
    // Keeps three bits of a positive, normal value's mantissa, with ties to even.
    __device__ float round_to_e4m3(float value) {
      const unsigned bits = __float_as_uint(fminf(value, 448.0f));
      const unsigned last_kept = (bits >> 20) & 1;
      return __uint_as_float((bits + 0x7ffffu + last_kept) & 0xfff00000u);
    }

    // The magnitudes are 0, 0.5, 1, 1.5, 2, 3, 4 and 6 units. A code counts the midpoints that are
    // passed, with ties to even, and its top bit is the sign.
    __device__ unsigned e2m1_code(float value, float unit) {
      const float size = fabsf(value);
      const unsigned passed = (size > 0.25f * unit) + (size >= 0.75f * unit) + (size > 1.25f * unit) +
                              (size >= 1.75f * unit) + (size > 2.5f * unit) + (size >= 3.5f * unit) +
                              (size > 5.0f * unit);
      return passed + (value < 0 ? 8 : 0);
    }
  ]],
  totals = { total("largest", "max", "fmaxf(fabsf(even), fabsf(odd))") },
  body = [[
    const float unit = round_to_e4m3(fmaxf(largest / 6, 0.015625f));
    scale = unit;
    packed = e2m1_code(even, unit) | (e2m1_code(odd, unit) << 4);
  ]],
  sizes = { { 8192, 256, 8 } },
}
