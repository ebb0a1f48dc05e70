-- The cross-entropy loss over a large vocabulary, with its gradient. A row whose target is negative is ignored.
local function some_ignored(row, _, classes)
  if row % 7 == 6 then
    return -100
  end
  return math.random(0, classes - 1)
end

return {
  name = "ce_loss_grad",
  template = "array",
  dims = { "rows", "classes" },
  along = "classes",
  args = {
    input("logit", "bf16", { fill = { -8, 8 } }),
    input("target", "i64", { dims = { "rows" }, fill = some_ignored }),
    scalar("weight", "f32", 0.5),
    output("loss", "f32", { dims = { "rows" } }),
    output("grad", "bf16"),
  },
  totals = {
    total("log_norm", "logsumexp", "logit"),
    total("target_logit", "sum", "i_classes == target ? logit : 0.0f"),
  },
  body = [[
    const bool counts = target >= 0;
    loss = counts ? log_norm - target_logit : 0.0f;
    grad = counts ? weight * (expf(logit - log_norm) - (i_classes == target)) : 0.0f;
  ]],
  sizes = { { 1024, 128256 } },
}
