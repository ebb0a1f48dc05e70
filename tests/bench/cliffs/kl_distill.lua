-- The distillation loss, which is the KL divergence of a student's softmax from a teacher's, and its
-- gradient by the student's logits. The third total needs the first two.
local LOGITS = { fill = { -4, 4 } }

return {
  name = "kl_distill",
  template = "array",
  dims = { "rows", "classes" },
  along = "classes",
  args = {
    input("student", "bf16", LOGITS),
    input("teacher", "bf16", LOGITS),
    output("loss", "f32", { dims = { "rows" } }),
    output("grad", "bf16"),
  },
  totals = {
    total("student_norm", "logsumexp", "student"),
    total("teacher_norm", "logsumexp", "teacher"),
    total("divergence", "sum", "expf(teacher - teacher_norm) * ((teacher - teacher_norm) - (student - student_norm))"),
  },
  body = [[
    loss = divergence;
    grad = expf(student - student_norm) - expf(teacher - teacher_norm);
  ]],
  sizes = { { 512, 128256 } },
}
