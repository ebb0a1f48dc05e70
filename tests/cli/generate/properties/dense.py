"""Tunes a script, and launches each schedule that passed on dense NumPy arrays."""

from __future__ import annotations

import json
import os
import sqlite3
import subprocess
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from ctypes import byref, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
from calls import Failure, copy, cuda, host
from elements import ELEMENTS, Array

import gridtune
from gridtune import _native

ON_GPU = os.environ.get("ON_GPU") == "1"


def command(*words: str) -> str:
    done = subprocess.run(["gridtune", *words], capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"gridtune {' '.join(words)}\n{done.stderr[-2000:]}{done.stdout[-1500:]}")
    return done.stdout


def schedules(script: str, db: str, *options: str) -> Iterator[tuple[str, gridtune.Kernel]]:
    """The kernel, pinned to each schedule in turn. Every variant must pass."""
    mode = ["--db", db, "--l2", "warm"]
    run = json.loads(command("run", script, "--json", "--timeout", "5min", *mode, *options))
    with closing(sqlite3.connect(db)) as connection:
        trials = connection.execute(
            "SELECT config, outcome, detail FROM trials JOIN variants v ON v.id = variant_id"
        ).fetchall()
    if failed := [trial for trial in trials if trial[1] != "ok"]:
        raise Failure(f"rejected: {failed[0]}")
    for schedule in sorted({json.loads(config).get("schedule", "") for config, _, _ in trials}):
        if schedule:
            command("pin", run["kernel"], "--config", f"schedule={schedule}", *mode)
        kernel = gridtune.load(run["kernel"], db=db, warm=True)
        yield schedule, kernel
        kernel.close()


def launch(kernel: gridtune.Kernel, stored: dict[str, Array]) -> dict[str, Array]:
    """Takes every argument as it is stored, and gives the values of those that were written."""
    arrays, moved = (_native.Array * len(kernel.arguments))(), []
    for array, argument in zip(arrays, kernel.arguments, strict=True):
        memory, address = np.array(stored[argument.name], order="C"), c_void_p()
        if argument.role != "scalar":
            cuda("cuMemAlloc_v2", byref(address), c_size_t(max(memory.nbytes, 1)))
            copy("cuMemcpyHtoDAsync_v2", address, host(memory), memory.nbytes)
        array.data, array.rank = address.value or memory.ctypes.data, memory.ndim
        array.shape = (c_int64 * memory.ndim)(*memory.shape)
        moved.append((argument, memory, address))
    _native.library().gt_launch_arrays(kernel._handle, arrays, c_size_t(len(arrays)), None)
    results = {}
    for argument, memory, address in moved:
        if argument.role in ("output", "inout"):
            copy("cuMemcpyDtoHAsync_v2", host(memory), address, memory.nbytes)
            cuda("cuStreamSynchronize", None)
            results[argument.name] = ELEMENTS[argument.type].decode(memory)
    for _, _, address in moved:
        if address:
            cuda("cuMemFree_v2", address)
    return results


def require_close(what: str, got: Array, want: Array, allowed: Array) -> None:
    close = (abs(got - want) <= allowed) | (got == want) | (np.isnan(got) & np.isnan(want))
    if not close.all():
        at = tuple(int(index) for index in np.argwhere(~close)[0])
        wanted = np.broadcast_to(want, close.shape)[at]
        raise Failure(f"{what}{list(at)} is {got[at]}, not {wanted}; {np.sum(~close)} differ")


def attempt(check: Callable[..., None], case: tuple[Any, ...]) -> str:
    np.seterr(all="ignore")
    os.environ["GRIDTUNE_LOCKS"] = tempfile.mkdtemp(dir=".")  # its times do not matter
    try:
        check(*case)
    except Exception as error:
        return f"FAILED {case}: {error if isinstance(error, Failure) else traceback.format_exc()}"
    return ""


def check_all(check: Callable[..., None], cases: Sequence[tuple[Any, ...]]) -> int:
    """Side by side. Gives the exit code."""
    with ProcessPoolExecutor(min(len(os.sched_getaffinity(0)), 8) if ON_GPU else 1) as pool:
        failures = [f for f in pool.map(attempt, [check] * len(cases), cases) if f]
    print(*failures, f"{len(failures)} of {len(cases)} failed", sep="\n")
    return int(bool(failures) or not cases)
