-- Adds a bfloat16 array to a float one. Each array is read with loads of its own width.
return {
  name = "mixed_add",
  template = "map",
  args = { input("a", "f32"), input("b", "bf16"), output("c", "f32") },
  body = "c = a + b;",
  sizes = pow2(10, 28, 2),
}
