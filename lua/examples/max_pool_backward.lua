-- The gradient of max_pool.lua. It is turned round, so that nothing is scattered: each window writes the two by two
-- pixels from its centre on, which only it and its next three neighbours cover. The sides of dx are even, so leave
-- out its last line where the image's side was odd.
local with_next = { 0, 1, 1, 0 }

return {
  name = "max_pool_backward",
  template = "array",
  dims = { "images", "oh", "ow", "channels" },
  extents = { down = 2, across = 2 },
  split = { h = { "oh", "down" }, w = { "ow", "across" } },
  types = { T = options.type or "bf16" },
  args = {
    input("dy", "T", { halo = with_next, edge = 0 }),
    input("tap", "u8", { halo = with_next, edge = 0, fill = { 0, 8 } }),
    output("dx", "T", { dims = { "images", "h", "w", "channels" } }),
  },
  body = [[
    const auto won = [&](int p, int q, int place) {
        const auto gradient = dy(0, p, q, 0);
        return tap(0, p, q, 0) == place ? gradient : 0;
    };
    dx[0][0] = won(0, 0, 4);
    dx[0][1] = won(0, 0, 5) + won(0, 1, 3);
    dx[1][0] = won(0, 0, 7) + won(1, 0, 1);
    dx[1][1] = won(0, 0, 8) + won(0, 1, 6) + won(1, 0, 2) + won(1, 1, 0);
  ]],
  sizes = { { 8, 28, 28, 64 }, { 256, 56, 56, 64 } },
}
