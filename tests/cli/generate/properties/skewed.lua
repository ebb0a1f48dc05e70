-- The scripts of skewed.py. Each has the schedules that small drawn scripts do not reach.
local cases, T = {}, options.type or "f32"
local per_row, per_entry = { dims = { "rows", "cols" } }, { dims = { "entries", "cols" } }

-- So few blocks that each warp's share has many tiles.
cases.segments = {
  dims = { "rows", "entries", "cols" }, along = "entries", offsets = { entries = "start" },
  args = {
    input("x", "f32", per_entry), input("start", "i64", { dims = { "rows" } }), output("share", "f32", per_entry),
    output("rest", "f32", per_entry), output("mean", "f32", per_row), output("best", "i64", per_row),
  },
  totals = {
    total("t", "logsumexp", "x"), total("m", "moments", "x"), total("top", "argmax", "x"),
    total("later", "sum", "x - t_max", { running = "exclusive", reverse = true }),
  },
  body = "share = expf(x - t); rest = later; mean = m_mean; best = top;",
  space = { schedule = "ragged", row_blocks = 2, block_size = 64, vectors_per_thread = 2 },
}

-- The sweep itself stores a row's outputs, and the survey those of an empty row.
cases.product = {
  dims = { "rows", "entries", "cols" }, over = { "rows", "entries" }, offsets = { entries = "start" },
  args = {
    input("col", "i32"), input("start", "i32", { dims = { "rows" } }),
    input("x", "f32", { dims = { "cols" }, at = { cols = "col" } }),
    output("y", "f32", { dims = { "rows" } }), output("best", "i64", { dims = { "rows" } }),
  },
  totals = { total("t", "sum", "x"), total("top", "argmax", "x") },
  body = "y = t + i_rows; best = top;",
  space = { schedule = "ragged", row_blocks = 2, block_size = 64, vector_width = 4, vectors_per_thread = 2 },
}

cases.best = {
  dims = { "rows", "cols" }, extents = { k = options.k }, along = "cols",
  args = {
    input("x", T), output("value", T, { dims = { "rows", "k" } }),
    output("place", "i64", { dims = { "rows", "k" } }),
  },
  totals = { total("t", "topk", "x", { k = options.k }) },
  body = "for (int j = 0; j < k; j++) value[j] = t[j], place[j] = t_index[j];",
  space = { schedule = options.schedule },
}

cases.sum = {
  dims = { "items", "bins" }, over = { "items" },
  args = {
    input("x", T), input("bin", "i32"),
    output("total", T, { dims = { "bins" }, at = { bins = "bin" }, edge = "skip", combine = "sum" }),
  },
  body = "total = x;",
}

cases.long = {
  dims = { "rows", "entries", "cols" }, along = "entries", offsets = { entries = "start" },
  args = { input("x", "f32", per_entry), input("start", "i64", { dims = { "rows" } }), output("y", "f32", per_row) },
  totals = { total("t", "sum", "x") }, body = "y = t;",
}

cases.spread = {
  dims = { "rows", "entries", "slots" }, over = { "rows", "entries" }, offsets = { entries = "start" },
  args = {
    input("x", "f32", { dims = { "slots" }, at = { slots = "slot" } }), input("slot", "i32", { dims = { "rows" } }),
    input("start", "i64", { dims = { "rows" } }), output("y", "f32"),
  },
  body = "y = x;",
}

local slots = { dims = { "slots", "cols" }, at = { slots = "slot" } }
cases.masked = {
  dims = { "rows", "cols", "slots" }, over = { "rows", "cols" },
  args = {
    input("x", T), input("slot", "i32", { dims = { "rows" } }), inout("kept", T, slots), output("fresh", T, slots),
  },
  body = "kept = x > 0 ? x : kept; if (x > 0) fresh = x;",
}

-- The sort's room comes after the totals that the first phase leaves.
cases.phases = {
  dims = { "rows", "cols", "bins" }, over = { "rows", "cols" },
  args = {
    input("x", "f32"), input("bin", "i32"),
    output("y", "f32", { dims = { "bins" }, at = { bins = "bin" }, combine = "sum" }),
  },
  totals = { total("a", "max", "x", { along = "cols" }), total("b", "max", "x / a", { along = "rows" }) },
  body = "y = x * b;",
}

cases.short = {
  dims = { "rows", "cols" }, along = "cols", lengths = { cols = "length" },
  args = { input("x", "f32"), input("length", "i64", { dims = { "rows" } }), output("y", "f32") },
  totals = { total("t", "sum", "x") }, body = "y = t;",
}

local case = cases[options.case]
case.name, case.template = options.case, "array"
return case
