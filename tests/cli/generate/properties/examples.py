"""Holds the examples against f64 on hard data. Usage: examples.py [PATTERN], in an empty folder.

The error may be the output's own rounding, and a few roundings of the size that its formula gives.
"""

from __future__ import annotations

import math
import re
import sys
from ctypes import c_int64, c_size_t
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from calls import Failure
from dense import ON_GPU, check_all, launch, require_close, schedules
from elements import ELEMENTS, Array
from formulas import EXAMPLES, Example
from hard import KINDS, Kind, Shape

from gridtune import _native

ROOT = Path(__file__).parents[4]
ROUNDING = 2e-6  # of f32 arithmetic, with totals of a few thousand terms
SCALARS = {
    "eps": 1e-5,
    "p": 0.1,
    "rate": 0.1,
    "momentum": 0.1,
    "beta1": 0.9,
    "beta2": 0.999,
    "decay": 0.01,
}


def shape_of(kernel: Any, position: int, size: Shape) -> Shape:
    library, shape = _native.library(), (c_int64 * 6)(*[-1] * 6)
    if not library.gt_kernel_rank(kernel._handle):
        return size if kernel.arguments[position].name != "s" else ()
    extents = (c_int64 * len(size))(*size)
    library.gt_argument_shape(
        kernel._handle, c_size_t(position), extents, c_size_t(len(size)), shape
    )
    return tuple(extent for extent in shape if extent >= 0)


def draw(example: Example, argument: Any, shape: Shape, kind: Kind, numbers: Any) -> Array:
    if argument.role == "scalar":
        return np.array(SCALARS.get(argument.name, 0.7))
    if ELEMENTS[argument.type].packs:
        return np.zeros((*shape[:-1], 2 * shape[-1]))
    if ELEMENTS[argument.type].family in ("signed", "unsigned"):
        return numbers.integers(example.size[-1], size=shape)
    if argument.name not in example.hard.split():
        return numbers.uniform(0.5, 2, shape)
    if example.row_axis < 0:
        return kind(numbers, shape, example.largest)
    rows = shape[example.row_axis]
    values = kind(numbers, (rows, math.prod(shape) // rows), example.largest)
    others = [extent for d, extent in enumerate(shape) if d != example.row_axis]
    return np.moveaxis(values.reshape(rows, *others), 0, example.row_axis)


def check(name: str, path: Path, element: str) -> None:
    example, numbers = EXAMPLES[name], np.random.default_rng(1)
    options = [
        "--sizes",
        "x".join(map(str, example.size)),
        *(["-D", f"type={element}"] * bool(element)),
    ]
    options += ["--budget", "8" if ON_GPU else "1", "--jobs", "2"]
    for schedule, kernel in schedules(str(path), f"{name}{element}.db", *options):
        types = {argument.name: ELEMENTS[argument.type] for argument in kernel.arguments}
        for kind in KINDS * (4 if len(example.size) == 1 else 1):  # one row has one case at a time
            stored = {
                a.name: types[a.name].encode(
                    draw(example, a, shape_of(kernel, position, example.size), kind, numbers)
                )
                for position, a in enumerate(kernel.arguments)
            }
            given = SimpleNamespace(**{key: types[key].decode(v) for key, v in stored.items()})
            for key, value in example.derived(given).items():
                stored[key] = types[key].encode(value)
                setattr(given, key, types[key].decode(stored[key]))
            given.results = results = launch(kernel, stored)
            answer = example.formula(given)
            if answer.keys() != results.keys():
                raise Failure(f"the formula gives {list(answer)}, and the kernel {list(results)}")
            for key, (want, size) in answer.items():
                step, is_double = types[key].step, types[key].name == "f64"
                # Below 1e-37 f32 has no more bits to give, and fast_math flushes to zero.
                allowed = step * abs(want) + (1e-14 if is_double else ROUNDING) * size + 1e-37
                if types[key].family == "fp8":
                    allowed = np.maximum(abs(want) / 15.9, 2**-10 * 1.01)
                if types[key].packs:  # half the step of e2m1
                    allowed = 1.001 * 2 ** np.floor(np.log2(np.maximum(abs(want), 1))) / 4
                require_close(
                    f"{schedule} on {kind.__name__} data: {key}", results[key], want, allowed
                )


def main(pattern: str = "") -> int:
    paths = [*ROOT.glob("lua/examples/*.lua"), *ROOT.glob("docs/examples/*/*.lua")]
    texts = {path: path.read_text() for path in paths}
    if missing := [p.name for p in paths if '"array"' in texts[p] and p.stem not in EXAMPLES]:
        sys.exit(f"there is no formula for {', '.join(missing)}")
    cases = [
        (path.stem, path, element)
        for path in sorted(paths)
        if path.stem in EXAMPLES and re.search(pattern, path.stem)
        for element in (["f32", "bf16"][: 1 + ON_GPU] if "options.type" in texts[path] else [""])
    ]
    return check_all(check, cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
