-- The kernels whose results cases.h predicts; -D case=NAME picks one. The host test defines
-- visit(i), to count how often each element is computed.
local cases = {
  add = {
    args = { input("a", "f32"), input("b", "f32"), output("c", "f32") },
    body = "c = a + b;",
  },
  halves = {
    args = { input("h", "f16"), input("b", "bf16"), input("x", "f32"), scalar("gain", "f16", 1),
             output("sum", "bf16"), output("product", "f16") },
    body = "sum = b + x; product = h * gain;",
  },
  in_place = {
    args = { inout("count", "u8"), scalar("step", "i32", 1), input("small", "i8"),
             inout("level", "i16"), output("wide", "f64") },
    body = "count += 1; level -= small; wide = small * step;",
  },
  iota = {
    args = { output("left", "i64") },
    body = "left = n - i;",
  },
  dot = {
    args = { input("h", "f16"), output("s", "f64"), input("x", "f32") },
    body = "s = (double)h * x;", identity = 0, combine = "lhs + rhs",
  },
  largest = {
    args = { input("x", "i8"), scalar("shift", "i32", 1), output("m", "i32") },
    body = "m = x - shift;", identity = "INT_MIN", combine = "max(lhs, rhs)",
  },
  mean_index = {
    args = { output("mean", "f32") },
    body = "mean = i;", identity = 0, combine = "lhs + rhs", finish = "total / n",
  },
}

local case = cases[options.case]
case.name, case.template = "k", case.combine and "reduce" or "map"
case.body = "visit(i); " .. case.body
case.space = {
  vector_width = { 1, 2, 4, 8, 16 },
  elems_per_thread = { 1, 2, 3, 4, 8, 16, 24, 32 },
  block_size = { 32, 64, 96 },
  loop = { "one_shot", "grid_stride" },
  layout = { "coalesced", "contiguous" },
  cache_hint = { "none", "streaming", "streaming_loads", "bypass_l1" },
}
return case
