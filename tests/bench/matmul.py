"""Gives gridtune and Kernel Tuner 200 evaluations each on the matrix product of lua/examples.

Usage: matmul.py GRIDTUNE FOLDER

Both verify every config and start from empty caches. Kernel Tuner then times both winners.
"""

import json
import os
import random
import subprocess
import sys
import time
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
    timed = [row for row in results if isinstance(row.get("time"), float)]
    return min(timed, key=lambda row: row["time"]), len(
        {str([r[k] for k in SPACE]) for r in results}
    )


def run_gridtune(gridtune, folder):
    command = [gridtune, "run", EXAMPLES / "matmul.lua", "--budget", str(BUDGET), "--json"]
    command += ["--db", folder / "matmul.db"]
    row = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["results"][
        0
    ]
    return row["config"], row["evaluated"]


def main(gridtune, folder):
    os.environ["GRIDTUNE_CACHE"] = str(folder / "matmul-cache")
    os.environ["CUDA_CACHE_PATH"] = str(folder / "matmul-kernel-tuner-cache")
    random.seed(0)
    np.random.seed(0)
    a, b = np.random.uniform(-1, 1, (2, SIDE, SIDE)).astype(np.float32)
    arguments = [np.zeros_like(a), a, b, np.int32(SIDE)]
    search = {
        "restrictions": RESTRICTIONS,
        "answer": [a @ b, None, None, None],
        "atol": 1e-2,
        "strategy": STRATEGY,
        "strategy_options": {"max_fevals": BUDGET},
    }
    tuners = {
        "gridtune": lambda: run_gridtune(gridtune, folder),
        f"Kernel Tuner ({STRATEGY})": lambda: tune(arguments, SPACE, **search),
    }
    winners = {}
    for name, tuner in tuners.items():
        started = time.perf_counter()
        config, evaluated = tuner()
        print(
            f"{name}: {evaluated} distinct configs in {time.perf_counter() - started:.1f} s",
            flush=True,
        )
        winners[name] = {key: [config[key]] for key in SPACE}
    for _ in range(2):
        for name, config in winners.items():
            fastest, _ = tune(arguments, config, iterations=100)
            print(f"{name}: {1000 * fastest['time']:.1f} us, {config}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
