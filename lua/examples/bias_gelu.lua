-- GELU(x + bias) in bfloat16. The body computes in float, and the result is rounded once.
return {
  name = "bias_gelu",
  template = "map",
  args = { input("x", "bf16", { fill = { -4, 4 } }), input("bias", "bf16"), output("y", "bf16") },
  helpers = [[
__device__ float gelu(float v) {
    return 0.5f * v * (1.0f + erff(v * 0.70710678f));
}]],
  body = "y = gelu(x + bias);",
  sizes = pow2(10, 28, 2),
}
