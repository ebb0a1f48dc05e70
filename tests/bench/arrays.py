"""Times the array template against a copy and against its peers, on the same inputs.

Usage: arrays.py RESULTS.json [PATTERN]

A sample is a CUDA graph of 2 to 32 launches over rotating inputs, each with an output of its own,
with L2 flushed before it. The contenders take turns, and each gets the median of 7. PEERS is a
pattern for the peers to take.
"""

import itertools
import json
import math
import multiprocessing
import re
import sys
from pathlib import Path
from statistics import fmean, geometric_mean

import array_peers
import torch
from array_cases import KINDS, LAYOUT_CASES, ROW_CASES, SMALLEST, launcher, tune
from graphs import capture, race, shared_pool, train_length

import gridtune


def fastest_graph(configs, sets, length, want):
    for launch in configs:
        slack = 0.03 if want.dtype == torch.bfloat16 else 1e-5  # eager rounds between its steps
        got = launch(*sets[0]).view(want.shape)
        torch.testing.assert_close(
            got, want, rtol=slack, atol=slack * want.abs().float().mean().item() * 4
        )
    times = (
        [race([capture([launch], sets, length)], length, 5)[0] for launch in configs]
        if configs[1:]
        else [0]
    )
    return capture([configs[times.index(min(times))]], sets, length)


def measure(case):
    kind, types = KINDS[case.kind], f"x={case.type}" if case.kind != "swiglu" else None
    sets = [case.make_inputs()]
    want = kind.eager(*(array.float() for array in sets[0])).to(case.dtype)
    moved = want.nbytes + sum(array.nbytes for array in sets[0])
    length = train_length(moved)
    sets += [case.make_inputs() for _ in range(min(length, (1 << 30) // moved + 1) - 1)]
    sources = [[torch.randn(moved // 32 * 4, device="cuda")] for _ in sets]
    graphs = {"copy": fastest_graph(array_peers.copies(), sources, length, sources[0][0])}
    field = {"gridtune": [launcher(case, gridtune.load(kind.name, types=types))]}
    if case in SMALLEST:
        field["chained"] = [launcher(case, gridtune.load(kind.name, types=types, chained=True))]
    for name, configs in (field | array_peers.field(case)).items():
        try:
            graphs[name] = fastest_graph(configs, sets, length, want)
        except Exception as error:
            if name in field:
                raise
            print(f"{name} is left out of {case}: {str(error)[:200]}")
    us = dict(zip(graphs, race(list(graphs.values()), length, 7), strict=True))
    peer = min(
        (t for name, t in us.items() if name != "copy" and name not in field), default=us["copy"]
    )
    return {
        "case": str(case),
        "us": us,
        "of_copy": us["copy"] / us["gridtune"],
        "peer_us": peer,
        "of_peer": peer / us["gridtune"],
    }


def compile_ahead(case):
    """Fills the peers' disk caches, in another process, before anything is timed."""
    inputs = case.make_inputs()
    for launch in itertools.chain(*array_peers.field(case).values()):
        try:
            launch(*inputs)
        except Exception as error:  # measure() says so
            print(f"{case}: {type(error).__name__}")
    torch.cuda.synchronize()


def summarise(title, cases, rows):
    chosen = [rows[case] for case in cases if case in rows]
    if chosen:
        share = geometric_mean(row["of_copy"] for row in chosen)
        gains = [row["of_peer"] for row in chosen]
        print(
            f"{len(chosen)} {title} cases: {share:.3f} of copy, "
            f"{geometric_mean(gains):.3f}x the peer, {min(gains):.3f}x at worst"
        )


def main(output, pattern=""):
    cases = [case for case in ROW_CASES + LAYOUT_CASES if re.search(pattern, str(case))]
    for key in dict.fromkeys((case.kind, case.dtype) for case in cases):
        alike = [case for case in cases if (case.kind, case.dtype) == key]
        tune(alike)
        if small := [case for case in alike if case in SMALLEST]:
            tune(small, "--chained")
    with multiprocessing.get_context("spawn").Pool(
        min(14, len(cases), multiprocessing.cpu_count())
    ) as pool:
        pool.map(compile_ahead, cases[::-1], chunksize=1)
    rows = {}
    with torch.cuda.stream(torch.cuda.Stream()):
        for case in sorted(cases, key=lambda case: math.prod(case.shape)):
            row = rows[case] = measure(case)
            shared_pool.cache_clear()
            torch.cuda.empty_cache()
            listed = ", ".join(f"{name} {us:.2f}" for name, us in row["us"].items())
            print(
                f"{case}: {row['of_copy']:.3f} of copy, {row['of_peer']:.3f}x the peer; {listed}",
                flush=True,
            )
            Path(output).write_text(
                json.dumps({"device": torch.cuda.get_device_name(), "rows": list(rows.values())})
            )
    summarise("row", ROW_CASES, rows)
    summarise("layout", LAYOUT_CASES, rows)
    if chained := [
        rows[case]["peer_us"] / rows[case]["us"]["chained"] for case in SMALLEST if case in rows
    ]:
        print(f"chained, the {len(chained)} smallest: {fmean(chained):.3f}x the peer")


if __name__ == "__main__":
    main(*sys.argv[1:])
