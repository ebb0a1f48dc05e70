-- SwiGLU on the two halves of each row of one array. The strides and the view say what to tune for;
-- a launch may pass any.
local function wide(_, cols)
  return { 2 * cols, 1 }
end

return {
  name = "swiglu",
  template = "array",
  dims = { "rows", "cols" },
  types = { T = options.type or "bf16" },
  args = {
    input("gate", "T", { fill = { -4, 4 }, strides = wide }),
    input("up", "T", { strides = wide, view = { of = "gate", offset = function(_, cols) return cols end } }),
    output("y", "T"),
  },
  body = "y = gate / (1.0f + expf(-gate)) * up;",
  sizes = { { 16, 11008 }, { 4096, 11008 } },
}
