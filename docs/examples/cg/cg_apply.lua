-- q = A p for the 7-point Poisson matrix with a boundary of zeros, and the step's length from p.q.
return {
  name = "cg_apply",
  template = "array",
  dims = { "nz", "ny", "nx" },
  along = { "nz", "ny", "nx" },
  args = {
    input("p", "f64", { halo = 1, edge = 0 }),
    input("rr", "f64", { dims = {}, fill = { 1, 2 } }),
    output("q", "f64"),
    output("alpha", "f64", { dims = {} }),
  },
  before = "q = 6 * p - p(-1, 0, 0) - p(1, 0, 0) - p(0, -1, 0) - p(0, 1, 0) - p(0, 0, -1) - p(0, 0, 1);",
  totals = { total("pq", "sum", "p * q") },
  body = "alpha = pq > 0 ? rr / pq : 0;", -- an iteration after the exact answer changes nothing
  sizes = { { 64, 64, 64 }, { 256, 256, 256 } },
}
