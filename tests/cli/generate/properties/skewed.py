"""Holds irregular scripts against NumPy on skewed and extreme data. Usage: skewed.py CHECK"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from calls import Failure
from dense import ON_GPU, check_all, launch, require_close, schedules
from elements import ELEMENTS, Array

import gridtune

SCRIPTS = str(Path(__file__).with_name("skewed.lua"))
RUNS = 100 if ON_GPU else 1


def tuned(case: str, size: str, **options: object) -> Iterator[tuple[str, gridtune.Kernel]]:
    words = [word for key, value in options.items() for word in ("-D", f"{key}={value}")]
    db = "-".join([case, size, *map(str, options.values())]) + ".db"
    budget = [] if ON_GPU else ["--budget", "2"]
    return schedules(SCRIPTS, db, "-D", f"case={case}", "--sizes", size, *words, *budget)


def repeat(kernel: gridtune.Kernel, stored: dict[str, Array]) -> dict[str, Array]:
    first = launch(kernel, stored)
    for _ in range(RUNS - 1):
        for name, again in launch(kernel, stored).items():
            if again.tobytes() != first[name].tobytes():
                raise Failure(f"{name} has other bits in another run")
    return first


def uneven_rows(numbers: np.random.Generator) -> tuple[list[int], Array]:
    """Long rows, whole shares of empty ones, and entries before and after all rows."""
    lengths = [0, 0, 2900, 1, *[0] * 70, *numbers.integers(9, size=200), *[0] * 5000, 1500, 0]
    return lengths, 5 + np.cumsum([0, *lengths])


def product() -> None:
    numbers = np.random.default_rng(1)
    (lengths, start), x = uneven_rows(numbers), numbers.integers(-99, 99, 300).astype("f4")
    col = numbers.integers(len(x), size=6001).astype("i4")
    rows = [x[col[low : low + length]] for low, length in zip(start, lengths, strict=False)]
    want = {
        "y": np.array([row.sum() + i for i, row in enumerate(rows)], "f4"),
        "best": np.array(
            [start[i] + row.argmax() if len(row) else -1 for i, row in enumerate(rows)]
        ),
    }
    stored = {"col": col, "start": start.astype("i4"), "x": x} | {k: v + 7 for k, v in want.items()}
    for schedule, kernel in tuned("product", "50x999x30"):
        for name, got in repeat(kernel, stored).items():
            require_close(f"{schedule}: {name}", got, want[name], 0)


def segments(cols: int) -> None:
    numbers = np.random.default_rng(1)
    (lengths, start), x = uneven_rows(numbers), numbers.normal(size=(6001, cols)).astype("f4")
    rows = np.zeros((len(lengths), cols))
    want = {"share": 0.0 * x, "rest": 0.0 * x, "mean": rows * np.nan, "best": rows - 1}
    for row in np.flatnonzero(lengths):
        own = slice(start[row], start[row + 1])
        terms = x[own].astype("f8") - x[own].max(0)
        want["share"][own] = np.exp(terms) / np.exp(terms).sum(0)
        want["rest"][own] = terms[::-1].cumsum(0)[::-1] - terms
        want["mean"][row], want["best"][row] = x[own].mean(0, "f8"), own.start + x[own].argmax(0)
    outputs = {"share": x, "rest": x, "mean": rows.astype("f4"), "best": rows.astype("i8")}
    for schedule, kernel in tuned("segments", f"50x999x{cols}"):
        for name, got in repeat(kernel, {"x": x, "start": start} | outputs).items():
            require_close(f"{schedule}: {name}", got, want[name], 1e-5 * abs(want[name]) + 1e-6)


def best(element: str, k: int, schedule: str) -> None:
    """Rows that rise, are flat, have NaN and both zeros, have many ties, or are shorter than k."""
    numbers, is_real = np.random.default_rng(1), element[0] == "f"
    for name, kernel in tuned("best", "2x9000", type=element, k=k, schedule=schedule):
        for cols in (9000, 9003, k - 1):
            x = np.array([numbers.normal(size=cols) * 99, np.arange(cols), np.full(cols, -7.0)])
            x[2, 5::999], x[2, 7::999], x[2, 3000:3002] = -0.0, 0, np.nan if is_real else 9
            x = ELEMENTS[element].encode(np.vstack([x, numbers.integers(-30, 30, cols)]))
            order = np.lexsort((-np.nan_to_num(x.astype("f8")), x == x))[:, :k]
            lacking = [(0, 0), (0, k - order.shape[1])]
            lowest = -np.inf if is_real else np.iinfo(x.dtype).min
            value = np.pad(np.take_along_axis(x, order, 1), lacking, constant_values=lowest)
            place = np.pad(order, lacking, constant_values=-1)
            got = repeat(kernel, {"x": x, "value": 0 * value, "place": 0 * place})
            require_close(f"{name} of {cols}: place", got["place"], place, 0)
            require_close(f"{name} of {cols}: value", got["value"], value, 0)


def sums(element: str) -> None:
    """The error stays that of a few roundings, however many terms share a place."""
    numbers, kind = np.random.default_rng(1), ELEMENTS[element]
    items, bins = (3_000_000 if ON_GPU else 20_000), 70_000
    x = kind.encode(numbers.uniform(0, 1, items))
    for schedule, kernel in tuned("sum", "3000x500", type=element):
        for ids in (numbers.zipf(1.3, items) - 2, np.full(items, 66_000)):
            ids = ids.clip(None, 2**31 - 1).astype("i4")
            kept = (ids >= 0) & (ids < bins)
            want = np.bincount(ids[kept], kind.decode(x)[kept], bins)
            got = repeat(kernel, {"x": x, "bin": ids, "total": np.zeros(bins, x.dtype)})["total"]
            require_close(f"{schedule}: total", got, want, 2 * kind.step * want)


def long_segment(cols: int) -> None:
    entries = 3_000_000 if ON_GPU else 100_000
    x = np.full((entries, cols), 0.1, "f4")
    want = entries * x[:1].astype("f8")
    for schedule, kernel in tuned("long", f"8x64x{cols}"):
        got = launch(kernel, {"x": x, "start": np.array([0, entries]), "y": x[:1]})
        require_close(f"{schedule}: y", got["y"], want, 4e-6 * want)


def spread() -> None:
    """No entry needs the index of the empty first row, not even those that are in no row."""
    stored = {"x": np.full(1, 7, "f4"), "slot": np.array([-1, 0], "i4"), "y": np.ones(5, "f4")}
    for schedule, kernel in tuned("spread", "8x64x4"):
        got = launch(kernel, stored | {"start": np.array([1, 1, 3])})
        require_close(f"{schedule}: y", got["y"], np.array([0.0, 7, 7, 0, 0]), 0)


def masked(element: str) -> None:
    """Of the rows that share a slot, one assigns each column, and the rest must not undo that."""
    numbers, kind, cols = np.random.default_rng(1), ELEMENTS[element], 64
    x, writers = -np.ones((40, cols)), numbers.integers(40, size=cols)
    writers[:32] = 3
    x[writers, np.arange(cols)] = values = np.arange(1, cols + 1)
    old, want = np.full((2, cols), 99.0), np.array([0 * values, values])
    stored = {"x": kind.encode(x), "slot": np.ones(40, "i4"), "kept": kind.encode(old)}
    for schedule, kernel in tuned("masked", "40x64x50", type=element):
        got = launch(kernel, stored | {"fresh": kind.encode(old)})
        require_close(f"{schedule}: fresh", got["fresh"], want, 0)
        require_close(f"{schedule}: kept", got["kept"], np.where(want, want, old), 0)


def phases() -> None:
    numbers = np.random.default_rng(1)
    x, bins = numbers.uniform(1, 2, (2, 9000)).astype("f4"), numbers.integers(3, size=(2, 9000))
    want = np.bincount(bins.ravel(), (x * (x / x.max(1, keepdims=True)).max(0)).ravel())
    for schedule, kernel in tuned("phases", "2x9000x3"):
        got = launch(kernel, {"x": x, "bin": bins.astype("i4"), "y": np.zeros(3, "f4")})
        require_close(f"{schedule}: y", got["y"], want, 1e-5 * want)


def lengths() -> None:
    """Some of them would look valid as 32 bits."""
    length = np.array([-(2**34) + 2**28, -(2**63), 2**63 - 1, 2**32 + 1, 5])
    x, within = np.ones((5, 200), "f4"), np.arange(200) < length[:, None]
    for schedule, kernel in tuned("short", "5x200"):
        got = launch(kernel, {"x": x, "length": length, "y": x})
        require_close(f"{schedule}: y", got["y"], within * within.sum(1, keepdims=True), 0)


CHECKS: dict[str, tuple[Callable[..., None], list[tuple[object, ...]]]] = {
    "segments": (segments, [(1,), (12,)]),
    "product": (product, [()]),
    "best": (best, [("f32", 50, "looped"), ("f64", 5, "split"), ("i16", 20, "split")]),
    "long_segment": (long_segment, [(32,)]),
    "spread": (spread, [()]),
    "masked": (masked, [("bf16",)]),
    "phases": (phases, [()]),
    "lengths": (lengths, [()]),
    "sums": (sums, [("f32",), ("bf16",)]),
}

if __name__ == "__main__":
    sys.exit(check_all(*CHECKS[sys.argv[1]]))
