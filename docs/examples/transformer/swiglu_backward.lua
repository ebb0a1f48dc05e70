-- Both gradients of swiglu.lua. The names of its arguments let torch_op use it as the backward.
return {
  name = "swiglu_backward",
  template = "array",
  dims = { "rows", "cols" },
  types = { T = options.type or "bf16" },
  args = {
    input("gate", "T", { fill = { -4, 4 } }),
    input("up", "T"),
    input("dy", "T"),
    output("dgate", "T"),
    output("dup", "T"),
  },
  body = [[
    const float sigmoid = 1.0f / (1.0f + expf(-gate));
    dgate = dy * up * sigmoid * (1.0f + gate * (1.0f - sigmoid));
    dup = dy * gate * sigmoid;
  ]],
  sizes = { { 8192, 2048 } },
}
