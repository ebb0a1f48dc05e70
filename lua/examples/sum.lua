-- A sum. The body gives each element's contribution, and `combine` joins two of them. It adds up in
-- f64, in a fixed order, so every run gives the same bits.
return {
  name = "sum",
  template = "reduce",
  args = { input("x", "f32"), output("s", "f32") },
  body = "s = x;",
  identity = 0,
  combine = "lhs + rhs",
  sizes = pow2(10, 28, 2),
}
