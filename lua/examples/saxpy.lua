-- y = alpha * x + y, in place. Every variant is verified from the same starting y.
return {
  name = "saxpy",
  template = "map",
  args = { scalar("alpha", "f32", 2), input("x", "f32"), inout("y", "f32") },
  body = "y = alpha * x + y;",
  sizes = pow2(10, 28, 2),
}
