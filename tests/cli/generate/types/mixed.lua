-- A map over bool, fp8 and complex, against Lua. Blocks of 64 are right, and each larger size makes
-- one mistake, so that all variants are one program.
local function times(a, b) return { a[1] * b[1] - a[2] * b[2], a[1] * b[2] + a[2] * b[1] } end

return {
  name = "mixed",
  template = "map",
  args = {
    scalar("flip", "bool", true), scalar("gain", "e5m2", 3), scalar("turn", "complex128", { 0.6, 0.8 }),
    input("mask", "bool"), input("x", "f32", { fill = { -200, 200 } }),
    input("code", "e4m3", { fill = file("codes.npy") }),
    input("z", "complex64"), input("w", "complex128", { fill = function(i) return { i, -1 } end }),
    input("unit", "complex64", { fill = { im = 1 } }),
    output("kept", "bool"), output("q", "e4m3"), inout("r", "e5m2"),
    output("u", "complex64"), output("v", "complex128"),
  },
  body = [[
    const int mistake = blockDim.x - 64;
    kept = (mask != flip) != (mistake == 1 && i == 5);
    q = mistake == 2 ? __uint_as_float(__float_as_uint(x * gain) & 0xfff00000) : x * gain;
    r = (r + code) * (mistake == 3 && i == 56 ? 2 : 1);
    u = mistake == 4 ? z * unit : z * conj(z) * unit;
    v = w * turn + (mistake == 5 && i == 1 ? gt_complex(0, 1e-7) : gt_complex(0, 0.0));
    q = mistake == 6 && i % 50 == 9 && fabsf(q) < 400 ? q * 1.06f : q; // one step, far from any boundary
  ]],
  reference = function(args, n)
    for i = 0, n - 1 do
      local z = args.z[i]
      args.kept[i] = args.mask[i] ~= args.flip
      args.q[i] = args.x[i] * args.gain
      args.r[i] = args.r[i] + args.code[i]
      args.u[i] = { 0, z[1] ^ 2 + z[2] ^ 2 }
      args.v[i] = times(args.w[i], args.turn)
    end
  end,
  sizes = { 256 },
  space = { block_size = range(64, 70), vector_width = { options.width or 4 } },
}
