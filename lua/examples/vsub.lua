-- Vector subtraction. With no `space`, gridtune derives one from the types and the device.
-- Try another type with: gridtune run vsub.lua -D type=f16
local element = options.type or "f32"

return {
  name = "vsub",
  template = "map",
  args = { input("a", element), input("b", element), output("c", element) },
  body = "c = a - b;",
  sizes = pow2(10, 28, 2),
}
