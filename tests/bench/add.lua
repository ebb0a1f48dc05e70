-- Addition over the derived space. -D type=u8 -D align=1 tunes for views that are one element off.
local element, placement = options.type or "f32", { align = options.align }

return {
  name = "add_" .. element,
  template = "map",
  args = { input("a", element, placement), input("b", element, placement), output("c", element, placement) },
  body = "c = a + b;",
}
