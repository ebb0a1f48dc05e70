"""Whole models under backend="gridtune", against Inductor.

Usage: models.py time|check NAME, or models.py compile NAME CONTENDER. `time` prints a training step
under each contender, `check` holds a small f32 model's gradients against Inductor's, and `compile`
prints the seconds from the call of torch.compile until the first step is done. With no NAME it
lists the names.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from model_cases import CHECKED, TIMED, Model

import gridtune

CONTENDERS: dict[str, dict[str, Any]] = {
    "inductor": {},
    "gridtune": {"backend": "gridtune"},
    "descent": {"options": {"coordinate_descent_tuning": True}},
}
STEPS, ROUNDS = 5, 7


def stepper(model: Model, contender: str) -> Callable[[], None]:
    compiled = torch.compile(model.module, dynamic=False, **CONTENDERS[contender])

    def step() -> None:
        with torch.autocast("cuda", torch.bfloat16):
            loss = model.loss(compiled)
        loss.backward()
        model.module.zero_grad()

    return step


def seconds(step: Callable[[], None], count: int) -> float:
    torch.cuda.synchronize()
    started = time.perf_counter()
    for _ in range(count):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - started) / count


def translated_share(step: Callable[[], None]) -> float:
    """Of the time in generated kernels, whichever of the two runs."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        seconds(step, 1)
    events, rows = profile.key_averages(), gridtune.compiled_kernels()
    refused = {row.node for row in rows if "does not translate" in row.reason}
    starts = ("triton_", *(row.name for row in rows if row.runs == "gridtune"))
    total = sum(event.device_time_total for event in events if event.key.startswith(starts))
    return 1 - sum(event.device_time_total for event in events if event.key in refused) / total


def time_steps(name: str) -> None:
    model = TIMED[name]("cuda")
    wanted = [c for c in CONTENDERS if c != "descent" or os.environ.get("DESCENT")]
    steps = {contender: stepper(model, contender) for contender in wanted}
    for step in steps.values():
        seconds(step, 3)
    samples = [{c: seconds(step, STEPS) for c, step in steps.items()} for _ in range(ROUNDS)]
    ms = {c: 1e3 * statistics.median(sample[c] for sample in samples) for c in steps}
    print(gridtune.compiled_kernels())
    times = ", ".join(f"{c} {t:.2f} ms ({ms['inductor'] / t:.3f}x)" for c, t in ms.items())
    print(f"{name}: {times}; {translated_share(steps['gridtune']):.1%} translates")


def gradients(model: Model, **compiling: Any) -> list[Any]:
    torch.manual_seed(1)
    loss = model.loss(torch.compile(model.module, dynamic=False, **compiling))
    found = torch.autograd.grad(loss, list(model.module.parameters()), allow_unused=True)
    return [loss, torch.cat([gradient.flatten() for gradient in found if gradient is not None])]


def check(name: str, device: str = "cuda", configs: int = 4) -> None:
    """Every node that agrees with Triton's runs, whichever is faster."""
    from gridtune._inductor import trial

    trial.race = lambda *_: [2.0, 1.0]
    torch.backends.cudnn.allow_tf32 = False
    model, options = CHECKED[name](device), {"gridtune.min_bytes": 0, "gridtune.budget": configs}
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


def main(task: str = "", name: str = "", contender: str = "") -> None:
    if task == "compile":
        model = TIMED[name]("cuda")
        print(f"{seconds(lambda: stepper(model, contender)(), 1):.1f}")
    elif name:
        {"time": time_steps, "check": check}[task](name)
    else:
        print(*(CHECKED if task == "check" else TIMED), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
