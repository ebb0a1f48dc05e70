"""Times a training step of docs/examples/transformer against plain PyTorch, eager and compiled.

Each contender has a process, so that they compile at once. They are then timed in turns. A sample
is the wall time of SAMPLE_STEPS steps and the wait for them, so the host's time counts.
"""

import math
import multiprocessing
import os
import statistics
import time
from collections.abc import Sequence
from itertools import islice
from multiprocessing.connection import Connection

import torch
from plain_parts import PlainParts
from train import Config, Parts, TunedParts, train, tune

import gridtune

CONFIG = Config()
COMPARED_STEPS, SAMPLE_STEPS, ROUNDS = 50, 10, 7
EAGER = ("plain eager", "gridtune eager")
COMPILED = ("plain compiled", "gridtune compiled")


def contend(name: str, pipe: Connection) -> None:
    """Takes the kernels' names and sends its first losses, and then a sample for each request."""
    ours = name.startswith("gridtune")
    if ours and name in COMPILED:  # the compiler starts up while the kernels are tuned
        torch.compile(lambda x: x + 1)(torch.zeros(8, device=CONFIG.device))
    # Steps would disturb the tuning. Plain compiling has a long way to go before its first.
    kernels = [] if name == COMPILED[0] else pipe.recv()
    parts: Parts = TunedParts({k: gridtune.load(k) for k in kernels}) if ours else PlainParts()
    steps = train(CONFIG, parts, "inductor" if name in COMPILED else None)
    pipe.send([loss.item() for loss in islice(steps, COMPARED_STEPS)])
    while pipe.recv():
        next(steps).item()  # the GPU has been idle, or another's
        started = time.perf_counter()
        *_, last = islice(steps, SAMPLE_STEPS)
        last.item()  # it waits for the stream, and so for the update too
        pipe.send((time.perf_counter() - started) / SAMPLE_STEPS * 1e3)


class Contender:
    def __init__(self, name: str) -> None:
        context = multiprocessing.get_context("spawn")
        self.name, self.losses = name, list[float]()
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=contend, args=(name, theirs))
        self.process.start()
        theirs.close()

    def sample_ms(self) -> float:
        self.pipe.send(True)
        return float(self.pipe.recv())


def race(title: str, field: Sequence[Contender], rounds: int) -> None:
    """The first of the field is the baseline."""
    for contender in field:
        contender.losses = contender.losses or contender.pipe.recv()
    samples = list(zip(*([c.sample_ms() for c in field] for _ in range(rounds)), strict=True))
    print(title)
    for contender, ms in zip(field, samples, strict=True):
        losses, median = contender.losses, statistics.median(ms)
        apart = (torch.tensor(losses) - torch.tensor(field[0].losses)).abs().max()
        print(
            f"  {contender.name:17} {median:6.2f} ms a step ({min(ms):.2f} to {max(ms):.2f}), "
            f"{statistics.median(samples[0]) / median:.2f}x; loss {losses[0]:.4f} to "
            f"{losses[-1]:.4f}, largest difference {apart:.1e}",
            flush=True,
        )


def main() -> None:
    started = time.perf_counter()
    # Each compiler would otherwise start a worker for every core.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "6")
    field = {name: Contender(name) for name in (*EAGER, *COMPILED)}
    try:
        weights = sum(map(math.prod, CONFIG.shapes().values()))
        print(f"PyTorch {torch.__version__}, {weights} weights, {CONFIG}")
        print(
            f"Losses are of {COMPARED_STEPS} steps. Speeds and differences are against {EAGER[0]}."
        )
        kernels = tune(CONFIG)
        print(f"Tuned {len(kernels)} kernels in {time.perf_counter() - started:.0f} s", flush=True)
        for name in (*EAGER, COMPILED[1]):
            field[name].pipe.send(list(kernels))
        race("Eager, while the others compile:", [field[name] for name in EAGER], 3)
        race("All four, in turns:", list(field.values()), ROUNDS)
        for contender in field.values():
            contender.pipe.send(False)
        for contender in field.values():
            contender.process.join(3)
    finally:
        for contender in field.values():
            contender.process.terminate()


if __name__ == "__main__":
    main()
