"""Holds what the manual promises of an array script's arithmetic. Usage: arithmetic.py CHECK"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from calls import Failure
from dense import ON_GPU, check_all, launch, require_close, schedules
from elements import Array

import gridtune

SCRIPTS = str(Path(__file__).with_name("arithmetic.lua"))


def tuned(case: str, size: str, **options: str) -> Iterator[tuple[str, gridtune.Kernel]]:
    words = [word for key, value in options.items() for word in ("-D", f"{key}={value}")]
    db = "-".join([case, *options.values()]) + ".db"
    budget = [] if ON_GPU or options.get("schedule") else ["--budget", "1"]
    return schedules(SCRIPTS, db, "-D", f"case={case}", "--sizes", size, *words, *budget)


def any_floats(numbers: np.random.Generator, *shape: int) -> Array:
    """Every exponent is as likely as another, and a tenth are where division is hardest."""
    drawn = numbers.integers(2**32, size=shape, dtype="u4")
    edges = numbers.choice(
        np.array([0, 1, 0x7FFFFF, 0x800000, 0x3F800000, 0x3FFFFFFF, 0x7F7FFFFF, 0x7F800000], "u4"),
        shape,
    )
    return np.where(numbers.random(shape) < 0.1, edges | drawn & 0x80000000, drawn).view("f4")


def division() -> None:
    """A divisor that a row shares gives the bits of IEEE division, with the sign of a zero."""
    numbers, (rows, cols) = np.random.default_rng(1), (16384, 1024) if ON_GPU else (2000, 200)
    x, d = any_floats(numbers, rows, cols), any_floats(numbers, rows)
    # A vector goes the quick way only if none of its quotients is in doubt.
    half = rows // 2
    d[:half] = np.ldexp(numbers.uniform(-2, 2, half), numbers.integers(-45, 45, half))
    d[: half // 4] = numbers.integers(-40, 40, half // 4)
    x[:half].view("u4")[:] &= numbers.choice(
        np.array([0x80000FFF, 0x81FFFFFF, 0x9FFFFFFF, 0xDBFFFFFF], "u4"), (half, 1)
    )
    x[:, 0] = d
    for schedule, kernel in tuned("division", "64x1024" if ON_GPU else "2x200", schedule="strips"):
        got, want = launch(kernel, {"x": x, "d": d, "y": x})["y"], x / d[:, None]
        require_close(f"{schedule}: y", got, want, 0)
        require_close(f"{schedule}: the sign of y", 1 / got, 1 / want.astype("f8"), 0)


def scaled_softmax(fast_math: str) -> None:
    """`x * scale` is one value in the total and the body, so a masked row still sums to 1."""
    rows = [1, -1e4, -1e9, np.finfo("f4").min, 3e38]
    x = np.repeat(np.array(rows, "f4")[:, None], 64, 1)
    for schedule, kernel in tuned("softmax", "5x64", fast_math=fast_math):
        got = launch(kernel, {"x": x, "scale": np.float32(128**-0.5), "y": x})
        require_close(f"{schedule}: y", got["y"], 1 / 64, 0)


def limits(element: str) -> None:
    """Of no terms, a maximum is the lowest value of their type, and a minimum the highest."""
    stored = f"{element[0]}{int(element[1:]) // 8}"
    x, ends = np.arange(1, 65).astype(stored)[None], np.iinfo(stored)
    for schedule, kernel in tuned("limits", "1x64", type=element):
        got = launch(kernel, dict.fromkeys(("x", "low", "high", "own"), x))
        first = [int(got[name].astype(stored)[0, 0]) for name in ("low", "high", "own")]
        if first != [ends.max, ends.min, ends.min] or got["high"][0, 63] != 63:
            raise Failure(f"{schedule}: the least and the most of nothing are {first}")


def long_rows(schedule: str) -> None:
    """A few threads take a row of millions, as a variant that was tuned for short rows would."""
    length = 2**24 if ON_GPU else 2**19
    x = np.full(length, 0.1, "f4")
    x[1::2] = 0.7
    wide, scans = x.astype("f8"), schedule == "scan"
    shape = {"columns": (length, 1), "segments": (length // 8, 1, 8), "stencil": (length // 64, 64)}
    outputs = {"columns": (1,), "segments": (1,), "stencil": (), "list": (), "scan": (1, length)}
    x = x.reshape(shape.get(schedule, (length,) if schedule == "list" else (1, length)))
    size = "x".join(str(min(extent, 64)) for extent in x.shape)
    blank = np.zeros(outputs.get(schedule, (1,)), "f4")
    count, even = (np.arange(1, length + 1), slice(1, None, 2)) if scans else (length, ...)
    want = {
        "total": wide.cumsum() if scans else wide.sum(),
        "weight": count / 2 * (1 + np.exp(wide[0] - wide[1])),
        "mean": wide.mean(),
        "variance": wide.var(),
    }
    for name, kernel in tuned("long", size, schedule=schedule):
        if name != schedule:
            continue
        if kernel.query(x.shape).config["schedule"] != schedule:
            raise Failure("another schedule takes the long row")
        for key, got in launch(kernel, {"x": x} | dict.fromkeys(want, blank)).items():
            wanted = np.broadcast_to(want[key], got.shape).ravel()[even]
            require_close(key, got.ravel()[even], wanted, 5e-6 * wanted)
        return
    raise Failure("it was not tuned")


LOOPING = ["scan", "looped", "split", "segments", "columns", "stencil", "list"]
CHECKS: dict[Callable[..., None], list[tuple[str, ...]]] = {
    division: [()],
    scaled_softmax: [("false",), ("true",)],
    limits: [(t,) for t in ["i32", "u8", "i8", "u32", "i64"][: 5 if ON_GPU else 1]],
    long_rows: [(schedule,) for schedule in LOOPING[: None if ON_GPU else 2]],
}

if __name__ == "__main__":
    chosen = globals()[sys.argv[1]]
    sys.exit(check_all(chosen, CHECKS[chosen]))
