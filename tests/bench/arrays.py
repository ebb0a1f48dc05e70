"""Times the array template against a copy and against its peers, on the same inputs.

Usage: arrays.py RESULTS.json [PATTERN]

PATTERN is looked for in a case's group and name, as in "axis: argmax bf16 32x131072". The groups
are row, layout, axis and dropout. PEERS is a pattern for the peers to take. Each case is also timed
with fast_math, and as tuned by BASELINE if that is set.
"""

import functools
import importlib
import json
import math
import multiprocessing
import re
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, geometric_mean

import array_peers
import torch
from array_cases import GROUPS, SMALLEST, tune, versions
from array_race import measure
from graphs import shared_pool

COMPILED_PEERS = ("torch.compile", "Triton", "Liger")  # the slowest to compile first
DEADLINE_S = 240  # a pool waits for ever for a process that has died


def import_compiler():
    importlib.import_module("torch._inductor.compile_fx")


def start_pool(processes):
    """Its processes spend seconds on imports, which need no GPU and so can go on beside a tuner."""
    pool = multiprocessing.get_context("spawn").Pool(processes)
    for _ in range(processes):
        pool.apply_async(import_compiler)
    return pool


def tune_all(cases):
    """Returns those that were tuned. The tuners take turns on the GPU, and compile meanwhile."""

    def tune_alike(key):
        alike = [case for case in cases if (case.kind, case.dtype) == key]
        try:
            for version in versions().values():
                tune(alike, version=version)
            if small := [case for case in alike if case in SMALLEST]:
                tune(small, "--chained")
        except subprocess.CalledProcessError as error:
            print(f"tuning FAILED: {error}", flush=True)
            return []
        return alike

    with ThreadPoolExecutor(3) as tuners:
        keys = dict.fromkeys((case.kind, case.dtype) for case in cases)
        return [case for alike in tuners.map(tune_alike, keys) for case in alike]


def compile_config(case, peer, position):
    try:
        array_peers.field(case)[peer][position](*case.make_inputs())
        torch.cuda.synchronize()
    except Exception as error:  # measure() says more
        print(f"{peer} on {case}: {type(error).__name__}", flush=True)
    torch.cuda.empty_cache()


def compile_ahead(pool, cases):
    """Fills the peers' disk caches, in other processes, before anything is timed."""
    fields = {case: array_peers.field(case) for case in reversed(cases)}
    jobs = [
        (case, peer, position)
        for peer in COMPILED_PEERS
        for case, field in fields.items()
        for position in range(len(field.get(peer, ())))
    ]
    pool.starmap_async(compile_config, jobs, chunksize=1).wait(DEADLINE_S)


@functools.cache
def side_stream():
    return torch.cuda.Stream()


def try_case(case):
    """None for a case that fails. It raises only if the process can no longer use the GPU."""
    row = None
    try:
        with torch.cuda.stream(side_stream()):
            row = measure(case)
    except Exception:
        print(f"{case} FAILED: {traceback.format_exc()}", flush=True)
    torch.cuda.synchronize()
    shared_pool.cache_clear()
    torch.cuda.empty_cache()
    return row


def measure_all(timer, cases):
    """In the process of `timer`, which is replaced if a kernel crashes it."""
    for case in sorted(cases, key=lambda case: math.prod(case.shape)):
        try:
            if row := timer.apply_async(try_case, (case,)).get(DEADLINE_S):
                yield case, row
        except Exception as error:
            print(f"{case} FAILED, and ended its process: {error!r}", flush=True)
            timer.terminate()
            timer = start_pool(1)
    timer.terminate()


def describe(row):
    listed = ", ".join(f"{name} {us:.2f}" for name, us in row["us"].items())
    line = f"{row['case']}: {row['of_copy']:.3f} of copy, {row['of_peer']:.3f}x the peer; {listed}"
    if "bits_vary" in row:
        line += f"; bits vary in {', '.join(row['bits_vary']) or 'none'}"
        if row["bits_vary"] and row["of_repeatable_peer"]:
            line += f"; {row['of_repeatable_peer']:.3f}x the repeatable peer"
    return line


def summarise(rows):
    for title, cases in GROUPS.items():
        if chosen := [rows[case] for case in cases if case in rows]:
            share = geometric_mean(row["of_copy"] for row in chosen)
            gains = [row["of_peer"] for row in chosen]
            print(
                f"{len(chosen)} {title} cases: {share:.3f} of copy, "
                f"{geometric_mean(gains):.3f}x the peer, {min(gains):.3f}x at worst"
            )
    counted = [row["us"] for case, row in rows.items() if case not in GROUPS["dropout"]]
    base = "baseline" if "baseline" in versions() else "gridtune"
    for title in versions() if counted else ():
        ratios = [us[title] / us[base] for us in counted]
        print(
            f"{title}: {geometric_mean(ratios):.4f} of the time of {base} "
            f"in {len(ratios)} cases, {max(ratios):.3f} at worst"
        )
    if chained := [
        rows[case]["peer_us"] / rows[case]["us"]["chained"] for case in SMALLEST if case in rows
    ]:
        print(f"chained, the {len(chained)} smallest: {fmean(chained):.3f}x the peer")


def main(output, pattern=""):
    cases = [
        case
        for title, group in GROUPS.items()
        for case in group
        if re.search(pattern, f"{title}: {case}")
    ]
    if not cases:
        sys.exit(f"no case matches '{pattern}'")
    rows, marks, timer = {}, [time.monotonic()], start_pool(1)
    with start_pool(max(1, min(14, 6 * len(cases), multiprocessing.cpu_count() - 2))) as compilers:
        tuned = tune_all(cases)
        marks.append(time.monotonic())
        compile_ahead(compilers, tuned)
    marks.append(time.monotonic())
    for case, row in measure_all(timer, tuned):
        rows[case] = row
        print(describe(row), flush=True)
        Path(output).write_text(
            json.dumps({"device": torch.cuda.get_device_name(), "rows": list(rows.values())})
        )
    summarise(rows)
    print(
        f"{marks[1] - marks[0]:.0f} s of tuning, {marks[2] - marks[1]:.0f} s of the peers' "
        f"compiling, {time.monotonic() - marks[2]:.0f} s of measuring"
    )
    if failed := [str(case) for case in cases if case not in rows]:
        sys.exit(f"FAILED: {'; '.join(failed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
