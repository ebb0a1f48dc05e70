"""Whole models under backend="gridtune", against Inductor.

Usage: models.py FOLDER [PATTERN], which prints each contender's compile times and training step,
and keeps their caches in FOLDER. It starts itself again with the arguments of `contend`.
"""

import collections
import itertools
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from model_cases import TIMED, Model

import gridtune

CONTENDERS: dict[str, dict[str, Any]] = {
    "inductor": {},
    "gridtune": {"backend": "gridtune"},
    "descent": {"options": {"coordinate_descent_tuning": True}},
}
STEPS, ROUNDS = 5, 11
DONE = "done with its turn"
STAYS = "gridtune", "warm"  # this process goes on to time the steps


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


def kernel_times(step: Callable[[], None]) -> dict[str, float]:
    """In milliseconds, by name. A step that takes much longer than their sum waits for the host.

    A kernel that starts while another runs is counted from that one's end.
    """
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        seconds(step, 1)
    on_gpu = [e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    times: dict[str, float] = collections.defaultdict(float)
    done = 0.0
    for end, start, name in sorted((e.time_range.end, e.time_range.start, e.name) for e in on_gpu):
        times[name] += (end - max(start, done)) / 1e3
        done = end
    return times


def translated_share(times: dict[str, float]) -> float:
    """Of the time in generated kernels, whichever of the two runs."""
    rows = gridtune.compiled_kernels()
    refused = {row.node for row in rows if "does not translate" in row.reason}
    starts = ("triton_", *(row.name for row in rows if row.runs == "gridtune"))
    total = sum(ms for name, ms in times.items() if name.startswith(starts))
    return 1 - sum(times.get(name, 0) for name in refused) / total


def await_turn() -> None:
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    print(DONE, flush=True)
    input()


def use_caches(folder: str, contender: str) -> None:
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{folder}/{contender}"
    os.environ["TRITON_CACHE_DIR"] = f"{folder}/{contender}/triton"


def contend(folder: str, name: str, contender: str, state: str) -> None:
    """A compile lasts from the call of torch.compile until the first step is done."""
    use_caches(folder, contender)
    model = TIMED[name]("cuda")
    await_turn()
    started = time.perf_counter()
    steps = {contender: stepper(model, contender)}
    seconds(steps[contender], 1)
    print(f"{name} compiles {state} under {contender} in {time.perf_counter() - started:.1f} s")
    if (contender, state) == STAYS:
        await_turn()
        for peer in ("inductor", "descent") if os.environ.get("DESCENT") else ("inductor",):
            use_caches(folder, peer)
            steps[peer] = stepper(model, peer)
            seconds(steps[peer], 1)
        await_turn()
        time_steps(name, steps)
    print(DONE, flush=True)


def time_steps(name: str, steps: dict[str, Callable[[], None]]) -> None:
    for step in steps.values():
        seconds(step, STEPS)
    samples = [{c: seconds(step, STEPS) for c, step in steps.items()} for _ in range(ROUNDS)]
    ms = {c: 1e3 * statistics.median(sample[c] for sample in samples) for c in steps}
    print(gridtune.compiled_kernels())
    times = ", ".join(f"{c} {t:.2f} ms ({ms['inductor'] / t:.3f}x)" for c, t in ms.items())
    print(f"{name}: {times}")
    kernels = {c: kernel_times(step) for c, step in steps.items()}
    busy = ", ".join(f"{c} {sum(kernels[c].values()):.2f} ms" for c in steps)
    print(f"{name}'s kernels: {busy}; {translated_share(kernels['gridtune']):.1%} translates")


def give_turn(*children: Any) -> None:
    for child in children:
        print(file=child.stdin, flush=True)
    relay(*children)


def relay(*children: Any) -> None:
    for child in children:
        while (line := child.stdout.readline()).strip() != DONE:
            if not line:
                sys.exit(f"FAILED: {' '.join(child.args[3:])}")
            print(line, end="")


def time_all(folder: str, pattern: str = "") -> None:
    """Each compile has a process. They get ready together, and are timed one at a time."""
    names = [name for name in TIMED if re.search(pattern, name)]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    children = {
        job: subprocess.Popen([sys.executable, __file__, folder, *job], **pipes)
        for job in itertools.product(names, ("inductor", "gridtune"), ("cold", "warm"))
    }
    relay(*children.values())
    for child in children.values():
        give_turn(child)
    staying = [children[(name, *STAYS)] for name in names]
    give_turn(*staying)
    for child in staying:
        give_turn(child)


if __name__ == "__main__":
    (contend if sys.argv[3:] else time_all)(*sys.argv[1:])
