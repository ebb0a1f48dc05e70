-- One explicit step of the heat equation, which is stable up to a rate of 1/6. Clamped edges are
-- insulated walls; a number would hold them at that temperature.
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
    const T around = u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1);
    next = u + rate * (around - 6 * u);
  ]],
  sizes = { { 64, 64, 64 }, { 256, 256, 256 }, { 512, 512, 512 } },
}
