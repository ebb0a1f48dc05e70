-- The cross-entropy loss of each row of logits. The two totals do not depend on each other, so they
-- share one pass. A target that is no class, such as -100, gives a loss of 0. The largest logit
-- is subtracted first, since `all - chosen` would round away the loss beside a large shared offset.
return {
  name = "cross_entropy",
  template = "array",
  dims = { "rows", "classes" },
  along = "classes",
  types = { T = options.type or "bf16" },
  args = {
    input("logit", "T", { fill = { -8, 8 } }),
    input("target", "i64", { dims = { "rows" }, fill = function(_, _, classes) return math.random(classes) - 1 end }),
    output("loss", "f32", { dims = { "rows" } }),
  },
  totals = {
    total("all", "logsumexp", "logit"),
    total("chosen", "sum", "i_classes == target ? logit : 0.0f"),
  },
  body = "loss = target >= 0 && target < classes ? (all_max - chosen) + logf(all_sum) : 0.0f;",
  sizes = { { 2048, 50257 }, { 4096, 32000 } },
}
