-- One explicit step of the heat equation, which is stable up to a rate of 1/6. Clamped edges are
-- insulated walls; a number would hold them at that temperature. Adding up differences keeps an even
-- field even, however hot it is.
return {
  name = "heat3d",
  template = "array",
  dims = { "nz", "ny", "nx" },
  types = { T = options.type or "f32" },
  args = {
    input("u", "T", { halo = 1, edge = "clamp" }),
    scalar("rate", "f32", 0.1),
    output("next", "T"),
  },
  body = [[
    const auto along_z = (u(-1, 0, 0) - u) + (u(1, 0, 0) - u);
    const auto along_y = (u(0, -1, 0) - u) + (u(0, 1, 0) - u);
    const auto along_x = (u(0, 0, -1) - u) + (u(0, 0, 1) - u);
    next = u + rate * (along_z + along_y + along_x);
  ]],
  sizes = { { 64, 64, 64 }, { 256, 256, 256 }, { 512, 512, 512 } },
}
