"""Times gridtune and Kernel Tuner on the same 144 variants and eight sizes, each from empty caches.

Usage: tuning.py GRIDTUNE FOLDER [BASELINE]
A baseline is another build of gridtune, which is then the rival. The two take turns.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path

HERE = Path(__file__).parent
SIZES = [2**k for k in range(10, 25, 2)]


def kernel_tuner_run(verify):
    """Prints the seconds spent tuning, which leaves out Python's start and its imports."""
    warnings.simplefilter("ignore", UserWarning)  # it cannot tell that a Vec holds floats
    import kernel_tuner
    import numpy as np
    from cuda.bindings import runtime

    space = {
        "WIDTH": [1, 2, 4],
        "VECTORS": [1, 2, 4, 8],
        "block_size_x": [32, 64, 128, 256, 512, 1024],
        "STRIDE": [0, 1],
    }
    started = time.perf_counter()
    gpu = runtime.cudaGetDeviceProperties(0)[1]
    for n in SIZES:

        def threads(p, n=n):
            block = p["block_size_x"]
            blocks = -(-n // (block * p["WIDTH"] * p["VECTORS"]))
            resident = gpu.multiProcessorCount * min(32, gpu.maxThreadsPerMultiProcessor // block)
            return block * (min(blocks, resident) if p["STRIDE"] else blocks)

        a, b = np.random.default_rng(0).random((2, n), dtype=np.float32)
        results, _ = kernel_tuner.tune_kernel(
            "vadd",
            (HERE / "vadd144.cu").read_text(),
            threads,
            [a, b, np.zeros_like(a), np.int64(n)],
            space,
            answer=[None, None, a + b, None] if verify else None,
            lang="nvcuda",
            quiet=True,
        )
        assert len(results) == 144
    print(time.perf_counter() - started)


def time_kernel_tuner(folder, mode):
    environment = {**os.environ, "CUDA_CACHE_PATH": str(folder / "kernel-tuner-cache")}
    command = [sys.executable, __file__, "--kernel-tuner", mode]
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    return float(output.split()[-1])


def time_gridtune(gridtune, folder, name, new_trials):
    environment = {**os.environ, "GRIDTUNE_CACHE": str(folder / f"cache-{name}")}
    database = folder / f"{name}.db"
    command = [gridtune, "run", HERE / "vadd144.lua", "--db", database, "--json"]
    started = time.perf_counter()
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    seconds = time.perf_counter() - started
    report = json.loads(output)
    assert report["verified"]
    assert [row["evaluated"] for row in report["results"]] == [new_trials] * len(SIZES)
    assert not any(row["rejections"] for row in report["results"])
    return seconds


def show(title, times):
    listed = " ".join(f"{seconds:.2f}" for seconds in times)
    print(f"{title}: median {statistics.median(times):.2f} s ({listed})", flush=True)


def race(gridtune, folder, baseline):
    builds = {"baseline": baseline, "tuning": gridtune}
    times = {name: [] for name in builds}
    for name, build in builds.items():  # so that neither is the first to read NVRTC from disk
        time_gridtune(build, folder, f"first-{name}", 144)
    for number in range(5):
        for name in sorted(builds, reverse=number % 2):
            times[name].append(time_gridtune(builds[name], folder, f"{name}{number}", 144))
    show("the baseline, verified, empty cache and database", times["baseline"])
    show("this build, the same", times["tuning"])
    ratio = statistics.median(times["baseline"]) / statistics.median(times["tuning"])
    print(f"this build is {ratio:.2f}x as fast")


def main(gridtune, folder):
    fresh = [time_gridtune(gridtune, folder, f"tuning{k}", 144) for k in range(5)]
    show("gridtune, verified, empty cache and database", fresh)
    again = [time_gridtune(gridtune, folder, f"tuning{k}", 0) for k in range(5)]
    show("gridtune, unchanged rerun", again)
    for title, mode in [("verified, empty cache", "verify"), ("unverified, warm cache", "plain")]:
        seconds = time_kernel_tuner(folder, mode)
        ratio = seconds / statistics.median(fresh)
        print(f"Kernel Tuner, {title}: {seconds:.1f} s, {ratio:.1f}x gridtune's", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "--kernel-tuner":
        kernel_tuner_run(sys.argv[2] == "verify")
    elif len(sys.argv) > 3:
        race(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
    else:
        main(sys.argv[1], Path(sys.argv[2]))
