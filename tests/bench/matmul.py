"""Gives gridtune and Kernel Tuner 200 evaluations each on the matrix product of lua/examples.

Usage: matmul.py GRIDTUNE FOLDER

Both verify every config and start from empty caches. Kernel Tuner then times the winners.
"""

import json
import multiprocessing
import os
import random
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import kernel_tuner
import numpy as np

EXAMPLES = Path(__file__).parents[2] / "lua" / "examples"
SIDE, BUDGET, STRATEGY = 2048, 200, "adaptive_tabu_greywolf"
SPACE = {
    "BX": [8, 16, 32, 64],
    "BY": [4, 8, 16, 32],
    "TX": [1, 2, 4, 8],
    "TY": [1, 2, 4, 8, 16],
    "BK": [8, 16, 32],
    "UNROLL": [1, 4, 8],
    "PAD": [0, 4],
    "INTERLEAVE": [0, 1],
}
RESTRICTIONS = ["64 <= BX * BY <= 1024", "BX * TX <= 128", "BY * TY <= 128"]


def tune(arguments, space, **options):
    results, _ = kernel_tuner.tune_kernel(
        "matmul",
        (EXAMPLES / "matmul.cu").read_text(),
        (SIDE, SIDE),
        arguments,
        space,
        block_size_names=["BX", "BY"],
        grid_div_x=["BX", "TX"],
        grid_div_y=["BY", "TY"],
        lang="nvcuda",
        quiet=True,
        **options,
    )
    distinct = {}
    for row in results:
        distinct.setdefault(tuple(row[key] for key in SPACE), row)
    return list(distinct.values())[:BUDGET]


def fastest(rows):
    timed = [row for row in rows if isinstance(row.get("time"), float)]
    return min(timed, key=lambda row: row["time"])


def run_kernel_tuner(folder, arguments, evaluations):
    """Its clock stops at the last config that counts. Each run has a process, and so a cache."""
    os.environ["CUDA_CACHE_PATH"] = str(folder / f"matmul-cache-{evaluations}")
    random.seed(0)
    np.random.seed(0)
    answer = [arguments[1] @ arguments[2], None, None, None]
    started = time.time()
    rows = tune(
        arguments,
        SPACE,
        restrictions=RESTRICTIONS,
        answer=answer,
        atol=1e-2,
        strategy=STRATEGY,
        strategy_options={"max_fevals": evaluations},
    )
    ended = datetime.fromisoformat(rows[-1]["timestamp"]).timestamp()
    return {key: fastest(rows)[key] for key in SPACE}, len(rows), ended - started


def run_gridtune(gridtune, folder):
    os.environ["GRIDTUNE_CACHE"] = str(folder / "matmul-cache")
    command = [gridtune, "run", EXAMPLES / "matmul.lua", "--budget", str(BUDGET), "--json"]
    command += ["--db", folder / "matmul.db"]
    started = time.time()
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    row = report["results"][0]
    return row["config"], row["evaluated"], time.time() - started


def main(gridtune, folder):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIDE, SIDE)).astype(np.float32)
    arguments = [np.zeros_like(a), a, b, np.int32(SIDE)]
    runs = {"gridtune": run_gridtune(gridtune, folder)}
    # Kernel Tuner counts a revisited config as an evaluation, and about half of its are.
    for evaluations in (BUDGET, 2 * BUDGET + 50):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            result = pool.apply(run_kernel_tuner, (folder, arguments, evaluations))
        runs[f"Kernel Tuner, max_fevals={evaluations}"] = result
    for name, (config, count, seconds) in runs.items():
        space = {key: [value] for key, value in config.items()}
        us = 1000 * fastest(tune(arguments, space, iterations=200))["time"]
        print(f"{name}: {count} distinct configs in {seconds:.1f} s; {us:.1f} us with {config}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
