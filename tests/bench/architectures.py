"""Small f32 models under backend="gridtune", whose gradients are held against Inductor's.

Usage: architectures.py [NAME], which checks that model, or lists the names.
"""

import sys
from typing import Any

import torch
from model_cases import CHECKED, Model

import gridtune


def gradients(model: Model, **compiling: Any) -> list[Any]:
    torch.manual_seed(1)
    loss = model.loss(torch.compile(model.module, dynamic=False, **compiling))
    found = torch.autograd.grad(loss, list(model.module.parameters()), allow_unused=True)
    return [loss, torch.cat([gradient.flatten() for gradient in found if gradient is not None])]


def check(name: str) -> None:
    """Every node that agrees with Triton's runs, whichever is faster."""
    from gridtune._inductor import trial

    trial.race = lambda *_: [2.0, 1.0]
    torch.backends.cudnn.allow_tf32 = False
    model, options = CHECKED[name]("cuda"), {"gridtune.min_bytes": 0, "gridtune.budget": 4}
    pairs = zip(
        gradients(model, backend="gridtune", options=options), gradients(model), strict=True
    )
    errors = [float(((got - want).norm() / want.norm()).detach()) for got, want in pairs]
    rows = gridtune.compiled_kernels()
    for row in rows:
        if row.reason and "one element" not in row.reason:
            print(f"    {row.node[:60]}: {row.reason}")
    ours = sum(row.runs == "gridtune" for row in rows)
    print(
        f"{name}: {ours} of {len(rows)} nodes; "
        f"loss within {errors[0]:.1e}, gradients {errors[1]:.1e}"
    )
    is_faulty = any("differ" in row.reason or "not tuned" in row.reason for row in rows)
    if is_faulty or not ours or not max(errors) < 1e-3:
        sys.exit(f"FAILED: {name}")


if __name__ == "__main__":
    if sys.argv[1:]:
        check(sys.argv[1])
    else:
        print(*CHECKED, sep="\n")
