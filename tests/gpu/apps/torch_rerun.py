"""One run of a program whose backward scales by its argument. Runs share their caches on disk.

The first saves its model, and each loads that.
"""

import sys
from pathlib import Path
from typing import Any

from torch_common import close, load, randn, torch

import gridtune

SCALE, SAVED = float(sys.argv[1]), Path("model.pt")
# PyTorch aborts if its thread for backward passes still wants the interpreter's lock at exit.
torch.autograd.set_multithreading_enabled(False)


def backward(dy: Any) -> Any:
    return dy * dy.new_tensor(SCALE)


op = gridtune.torch_op(load("twice"), backward)
x = randn(64, grad=True)
y = torch.compile(lambda x: op(x) + 1, fullgraph=True)(x)
close(y, op(x) + 1)
close(torch.autograd.grad(y.sum(), x)[0], torch.full_like(x, SCALE))
hits = torch._dynamo.utils.counters["aot_autograd"]["autograd_cache_hit"]
print("found in the cache" if hits else "compiled afresh")

if not SAVED.exists():
    model = torch.nn.Module()
    model.kernel, model.op = load("twice"), op
    torch.save(model, SAVED)
model = torch.load(SAVED, weights_only=False)
close(model.kernel(x.detach()), 2 * x.detach())
close(torch.autograd.grad(model.op(x).sum(), x)[0], torch.full_like(x, SCALE))
print(f"it gives {y.dtype}, and the saved model {model.op(x).dtype}")
