-- Scripts with bool, fp8, complex and random numbers. -D case=NAME picks one, and -D derived=true
-- leaves the space to gridtune.
local cases = {}

cases.vdot = {
  template = "reduce",
  types = { T = options.type or "complex64" },
  args = { input("a", "T"), input("b", "T"), input("mask", "bool"), output("s", "T") },
  body = "s = mask ? conj(a) * b + gt_random(1, i) : 0;",
  identity = 0,
  combine = "lhs + rhs",
  space = { vector_width = { 4 }, block_size = { 32 } },
}

cases.rows = {
  template = "array",
  dims = { "rows", "cols" },
  along = "cols",
  args = {
    input("x", "e5m2"), input("y", "e4m3"), input("z", "complex64"), input("seed", "u64", { dims = {} }),
    output("q", "e4m3"), output("kept", "bool"), output("w", "complex128", { tolerance = { abs = 1e-5 } }),
    output("mean", "complex64", { dims = { "rows" } }),
  },
  totals = { total("top", "max", "fabsf(x * y)"), total("t", "sum", "z * x") },
  body = "kept = gt_random(seed, i) < 0.5f; q = x * y * 448 / (top + 1); mean = t / cols; w = z - mean;",
  space = { schedule = { "rows" }, vector_width = { 8 } },
}

cases.convert = {
  template = "map",
  types = { T = { "e4m3", "e5m2" } },
  args = { input("x", "f32"), input("code", "T"), scalar("a", "T", 1.5), output("q", "T"), output("y", "f32") },
  body = "q = x; y = a * code;",
}

cases.axpy = {
  template = "map",
  types = { T = { "complex64", "complex128" } },
  args = { scalar("a", "T", { 1, 2 }), scalar("flip", "bool", true), input("x", "T"), input("mask", "bool"),
           inout("y", "T"), output("large", "bool") },
  body = "large = real(x) > 0; if (mask != flip) y += a * x / (1 + abs(x));",
}

cases.turn = {
  template = "array",
  dims = { "rows", "cols" },
  types = { T = { "bool", "e4m3", "complex64", "complex128" } },
  args = { input("x", "T", { dims = { "cols", "rows" } }), output("y", "T", { tolerance = {} }) },
  body = "y = x;",
}

cases.noise = {
  template = options.template or "map",
  dims = options.template == "array" and { "rows", "cols" } or nil,
  args = { input("seed", "u64", { dims = options.template == "array" and {} or nil, fill = 5 }),
           output("bits", "u32"), output("normal", "f32") },
  body = "bits = gt_random_bits(seed, i, 3); normal = gt_random_normal(seed, i);",
}

cases.own = {
  types = { T = { "e4m3", "complex64" } },
  args = { scalar("a", "T", 2), input("x", "T"), input("mask", "bool"), output("y", "T") },
  source = [[
    __global__ void own(T a, const T *x, const bool *mask, T *y) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        y[i] = mask[i] ? x[i] : a;
    }
  ]],
  launch = { block = 64 },
  reference = function(args, n)
    for i = 0, n - 1 do
      args.y[i] = args.mask[i] == 1 and args.x[i] or args.a
    end
  end,
}

local script = cases[options.case]
script.name, script.sizes = options.case, { 4096 }
script.space = not options.derived and script.space or nil
return script
