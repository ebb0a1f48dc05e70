-- Fills an array with sin(step * i) from its Taylor series. It reads nothing, so arithmetic bounds
-- it. TERMS is a parameter of the script's own: too few are fast, but the reference rejects them.
return {
  name = "taylor_sin",
  template = "map",
  args = {
    output("y", "f64", { tolerance = { abs = 1e-9 } }),
    scalar("step", "f64", function(n) return 2 * math.pi / n end),
  },
  body = [[
    const double x = step * i;
    double series = 1;
#pragma unroll
    for (int k = TERMS - 1; k > 0; k--)
        series = 1 - series * (x * x * (1.0 / (2 * k * (2 * k + 1))));
    y = x * series;]],
  reference = "y = sin(step * i);",
  sizes = pow2(12, 24, 4),
  space = {
    TERMS = { 8, 16, 24, 32 },
    elems_per_thread = { 1, 2, 4 },
    vector_width = { 1, 2 },
    block_size = { 128, 256, 512 },
  },
}
