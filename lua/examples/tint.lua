-- A kernel that takes structs and a vector by value. Its plainest config is the reference.
local function image(name, pixels)
  return struct(name, {
    scalar("width", "i32", function(nx) return nx end),
    scalar("height", "i32", function(_, ny) return ny end),
    pixels("pixels", "float4"),
  })
end

return {
  name = "tint",
  source = file("tint.cu"),
  sizes = { { 1920, 1080 } },
  any_size = true,
  args = { image("from", input), image("to", output), scalar("colour", "float4", { 1, 0.9, 0.7, 1 }) },
  space = { bx = { 32, 128 }, by = { 1, 4 }, ROWS = { 1, 2, 4 } },
  launch = function(p) return { block = { p.bx, p.by }, tile = { p.bx, p.by * p.ROWS } } end,
  reference = { config = { bx = 32, by = 1, ROWS = 1 } },
}
