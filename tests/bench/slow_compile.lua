-- Variants that are slow to compile and quick to run: -D steps=N unrolls so many steps in a branch
-- that is never taken. The reference is as slow. -D both=1 adds a second type.
return {
  name = "slow_compile",
  template = "map",
  types = { T = options.both and { "f32", "f64" } or { "f32" } },
  args = { input("a", "T"), input("b", "T"), output("c", "T") },
  body = ([[
    float x = a;
    if (a > 1e30f) {
      #pragma unroll
      for (int k = 0; k < %d; k++)
        x = x > k ? __sinf(x) + SALT : x * x + k;
    }
    c = x + b;
  ]]):format(tonumber(options.steps or 1000)),
  sizes = pow2(14, 20, 2),
  space = { block_size = pow2(5, 10), SALT = range(1, 40) },
}
