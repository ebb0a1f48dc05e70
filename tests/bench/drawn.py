"""Times random array scripts against a copy, to find the shapes and layouts that are slow.

Usage: drawn.py RESULTS.json SEED FIRST COUNT [PATTERN]

PATTERN is looked for in a script's description, which starts its line. The scripts are written to
the folder `drawn` beside the results. PEERS and BASELINE are as for cliffs.py.
"""

import functools
import re
import sys
from pathlib import Path
from statistics import quantiles
from typing import Any

import torch
from array_race import Row
from drawn_scripts import INTEGERS, Array, Script, draw
from script_cases import TUNERS, Case, config_text, run_cases, summarise
from torch import Tensor

BATCH = 20  # of scripts that are tuned and then measured, so that a run that is cut off has results
WORST_SHOWN = 10
DTYPES = {
    "f32": torch.float32,
    "bf16": torch.bfloat16,
    "f16": torch.float16,
    "f64": torch.float64,
    "u8": torch.uint8,
    "i16": torch.int16,
    "i32": torch.int32,
}
TERMS = {1: lambda x: x * 2, 2: lambda x, u: x + u, 3: lambda x, u, v: x * u + v}


def make_inputs(script: Script) -> list[Any]:
    inputs = []
    for array in script.inputs:
        tensor = torch.empty(script.shape(array), dtype=DTYPES[array.type], device="cuda")
        low, high = array.fill
        is_integer = array.type in INTEGERS
        inputs.append(tensor.random_(low, high + 1) if is_integer else tensor.uniform_(low, high))
    return inputs


def spread(tensor: Tensor, array: Array, rank: int) -> Tensor:
    """An input with its dims in the script's order, and an extent of 1 for those that it lacks."""
    order = [*array.dims, *(dim for dim in range(rank) if dim not in array.dims)]
    padded = tensor.reshape(*tensor.shape, *[1] * (rank - tensor.ndim))
    return padded.permute([order.index(dim) for dim in range(rank)])


def stored(values: Tensor, array: Array, script: Script) -> Tensor:
    """The reverse, for an output."""
    order = [*array.dims, *(dim for dim in range(values.ndim) if dim not in array.dims)]
    return values.permute(order).reshape(script.shape(array)).to(DTYPES[array.type]).contiguous()


def row_and_element_values(script: Script, term: Tensor) -> tuple[Tensor, Tensor]:
    if script.total == "moments":
        variance, mean = torch.var_mean(term, script.along, correction=0, keepdim=True)
        return mean + variance, (term - mean) * torch.rsqrt(variance + 1) + 2
    if script.total == "sum":
        total = term.sum(script.along, keepdim=True)
        return total, term + total / (term.numel() // total.numel())
    reduce = torch.amax if script.total == "max" else torch.logsumexp
    total = reduce(term, script.along, keepdim=True)
    return total, term + total


def formula(script: Script, *inputs: Tensor) -> tuple[Tensor, ...]:
    operands = [
        spread(tensor, array, len(script.size)).float()
        for tensor, array in zip(inputs, script.inputs, strict=True)
    ]
    term = TERMS[len(operands)](*operands)
    values = row_and_element_values(script, term) if script.total else (None, term)
    return tuple(
        stored(value, array, script)
        for value, array in zip(values, (script.per_row, script.per_element), strict=True)
        if array is not None
    )


def write_case(script: Script, folder: Path) -> Case:
    path = folder / f"{script.name}.lua"
    path.write_text(script.lua())
    inputs = functools.partial(make_inputs, script)
    return Case(path, str(script), inputs, functools.partial(formula, script))


def show_distribution(rows: list[Row]) -> None:
    rows = sorted(rows, key=lambda row: row["speed_against"]["copy"])
    shares = [row["speed_against"]["copy"] for row in rows]
    deciles = " ".join(f"{share:.3f}" for share in quantiles(shares, n=10, method="inclusive"))
    print(f"of copy: minimum {shares[0]:.3f}, deciles {deciles}, maximum {shares[-1]:.3f}")
    print(f"the {min(WORST_SHOWN, len(rows))} worst:")
    for share, row in zip(shares[:WORST_SHOWN], rows, strict=False):
        winner = config_text(row["tunings"]["gridtune"]["config"])
        print(f"  {share:.3f} {row['case']}\n        {winner}")


def main(output: str, seed: str, first: str, count: str, pattern: str = "") -> None:
    if not all(word.isdecimal() for word in (seed, first, count)):
        sys.exit("SEED, FIRST and COUNT must be whole numbers, from 0")
    folder = Path(output).parent / "drawn"
    folder.mkdir(exist_ok=True)
    scripts = [draw(int(seed), int(first) + offset) for offset in range(int(count))]
    cases = [write_case(script, folder) for script in scripts if re.search(pattern, str(script))]
    if not cases:
        sys.exit(f"none of the {count} scripts matches '{pattern}'")
    rows, failed = run_cases(cases, Path(output), batch=BATCH, tuners=TUNERS)
    summarise(rows)
    if len(rows) > 1:
        show_distribution(list(rows.values()))
    if failed:
        sys.exit(f"FAILED: {'; '.join(failed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
