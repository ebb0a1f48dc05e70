-- The step along p, and the next p. The step waits until here, where p is read in any case.
return {
  name = "cg_direction",
  template = "array",
  dims = { "nz", "ny", "nx" },
  args = {
    input("r", "f64"),
    input("alpha", "f64", { dims = {} }),
    input("beta", "f64", { dims = {} }),
    inout("x", "f64"),
    inout("p", "f64"),
  },
  body = "x += alpha * p; p = r + beta * p;",
  sizes = { { 64, 64, 64 }, { 256, 256, 256 } },
}
