-- The scripts whose results array_client.c works out for itself. options.tactic fixes the space.
local cases = {}

-- Two passes, three kinds of total in the first, and every way to span the dims.
cases.norm = {
  dims = { "batch", "group", "col" },
  along = { "group", "col" },
  args = {
    input("x", "bf16", { fill = { -4, 4 } }),
    inout("r", "f32"),
    input("w", "bf16", { dims = { "group", "col" } }),
    input("gain", "f32", { dims = {} }),
    scalar("shift", "f32", 0.5),
    output("y", "bf16"),
    output("top", "i64", { dims = { "batch" } }),
    inout("score", "f32", { dims = { "batch" } }),
  },
  before = "r += x; const float v = r * gain;",
  totals = {
    total("all", "logsumexp", "x"),
    total("best", "argmax", "x"),
    total("range", { identity = "make_float2(INFINITY, -INFINITY)",
                     combine = "make_float2(fminf(lhs.x, rhs.x), fmaxf(lhs.y, rhs.y))" },
          "make_float2(v, v)", { type = "f32x2" }),
    total("spread", "sum", "(v - range.x) * (v - range.x)"),
  },
  body = [[
    y = expf(x - all_max) / all_sum * (group * col) + w * shift + range.y;
    top = best;
    score += spread + all + i_batch;
  ]],
}

-- The body needs no element, so a pass that loops stores as it goes.
cases.count = {
  dims = { "batch", "group", "col" },
  along = { "group", "col" },
  args = { inout("x", "i16"), input("w", "u8", { dims = { "group" } }), output("sum", "i64", { dims = { "batch" } }) },
  before = "x += w;",
  totals = { total("t", "sum", "x * (i_col % 3 + 1)"), total("least", "min", "x") },
  body = "sum = col > 0 && group > 0 ? t * 1000 + least : -1;",
}

cases.mix = {
  dims = { "batch", "group", "col" },
  args = {
    input("x", "i16"),
    input("turned", "i16", { dims = { "batch", "col", "group" } }),
    input("bias", "i32", { dims = { "col" } }),
    inout("y", "i16"),
  },
  body = "y += x + 2 * turned + bias + i % 7 + i_group;",
}

cases.scale = {
  dims = { "batch", "group", "col" },
  args = { input("x", "i16"), input("factor", "u8", { dims = { "batch" } }), output("y", "i32") },
  body = "y = x * factor + i % 5;",
}

local script = cases[options.case]
script.name, script.template, script.space = options.case, "array", {}
for name, value in (options.tactic or ""):gmatch("([%w_]+):(%w+)") do
  script.space[name] = tonumber(value) or value
end
return script
