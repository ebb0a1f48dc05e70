-- The stencil of docs/examples/cg/cg_apply.lua without its dot product, which cg.cu leaves to cuBLAS.
return {
  name = "cg_stencil",
  template = "array",
  dims = { "nz", "ny", "nx" },
  args = { input("p", "f64", { halo = 1, edge = 0 }), output("q", "f64") },
  body = "q = 6 * p - p(-1, 0, 0) - p(1, 0, 0) - p(0, -1, 0) - p(0, 1, 0) - p(0, 0, -1) - p(0, 0, 1);",
  sizes = { { 64, 64, 64 }, { 256, 256, 256 } },
}
