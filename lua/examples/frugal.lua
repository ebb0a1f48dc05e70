-- A cubic of each element, tuned for the energy of one launch. Memory bounds it, so configs of about
-- the same speed can differ in the power that they draw. Tune it with `--objective time` as well,
-- and `gridtune compare frugal` shows the trade.
return {
  name = "frugal",
  template = "map",
  args = { input("x", "f32"), output("y", "f32") },
  body = "y = 1 + x * (2 + x * (3 + x));",
  objective = "energy",
  sizes = { 2^26 },
  space = {
    elems_per_thread = { 1, 8 },
    vector_width = { 1, 4 },
    block_size = { 128, 512 },
  },
}
