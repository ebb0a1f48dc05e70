-- A dot product. For a norm, make the body "s = a * a;" and add finish = "sqrt(total)".
return {
  name = "dot",
  template = "reduce",
  args = { input("a", "f32"), input("b", "f32"), output("s", "f32") },
  body = "s = a * b;",
  identity = 0,
  combine = "lhs + rhs",
  sizes = pow2(10, 28, 2),
}
