-- r -= alpha q, the new r.r, and beta from that and the old one.
return {
  name = "cg_residual",
  template = "array",
  dims = { "nz", "ny", "nx" },
  along = { "nz", "ny", "nx" },
  args = {
    input("q", "f64"),
    input("alpha", "f64", { dims = {} }),
    inout("r", "f64"),
    inout("rr", "f64", { dims = {}, fill = { 1, 2 } }),
    output("beta", "f64", { dims = {} }),
  },
  before = "r -= alpha * q;",
  totals = { total("squares", "sum", "r * r") },
  body = "beta = rr > 0 ? squares / rr : 0; rr = squares;",
  sizes = { { 64, 64, 64 }, { 256, 256, 256 } },
}
