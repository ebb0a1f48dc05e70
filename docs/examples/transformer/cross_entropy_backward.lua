-- The gradient of cross_entropy.lua: the softmax, less 1 at the target. A target that is no class gives zeros.
return {
  name = "cross_entropy_backward",
  template = "array",
  dims = { "rows", "classes" },
  along = "classes",
  types = { T = options.type or "bf16" },
  args = {
    input("logit", "T", { fill = { -2, 2 } }),
    input("target", "i64", { dims = { "rows" }, fill = function(_, _, classes) return math.random(classes) - 1 end }),
    input("dloss", "f32", { dims = { "rows" }, fill = { 0.5, 2 } }),
    output("dlogit", "T"),
  },
  totals = { total("all", "logsumexp", "logit") },
  body = [[
    const float scale = target >= 0 && target < classes ? dloss : 0.0f;
    dlogit = scale * (expf(logit - all) - (i_classes == target ? 1.0f : 0.0f));
  ]],
  sizes = { { 8192, 16384 } },
}
