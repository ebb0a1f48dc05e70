-- A leapfrog step of the wave equation, with an eighth-order Laplacian of 25 points. `u` is the
-- present field, and `v` is the previous one, which becomes the next.
return {
  name = "wave25",
  template = "array",
  dims = { "z", "y", "x" },
  args = { input("u", "f32", { halo = 4 }), input("speed", "f32"), inout("v", "f32"), scalar("dt2", "f32", 0.1) },
  helpers = "__constant__ float taps[5] = {-2.847222f, 1.6f, -0.2f, 0.025397f, -0.001786f};",
  body = [[
    float laplacian = 3 * taps[0] * u;
    for (int k = 1; k <= 4; k++)
      laplacian += taps[k] * (u(k, 0, 0) + u(-k, 0, 0) + u(0, k, 0) + u(0, -k, 0) + u(0, 0, k) + u(0, 0, -k));
    v = 2 * u - v + dt2 * speed * laplacian;
  ]],
  sizes = { { 512, 512, 512 } },
}
