"""Times `--budget 6s` on kernels that take about five seconds each to compile, from empty caches.

Usage: budget.py GRIDTUNE FOLDER
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

SCRIPT = Path(__file__).parent / "slow_compile.lua"
COMPILE_S, BUDGET_S = 5, 6


def call(gridtune, folder, name, *words):
    environment = {**os.environ, "GRIDTUNE_CACHE": str(folder / f"budget-{name}")}
    started = time.perf_counter()
    done = subprocess.run([gridtune, *words], env=environment, capture_output=True, text=True)
    return time.perf_counter() - started, done


def calibrate(gridtune, folder):
    """Finds how many steps keep this machine's NVRTC busy for that long."""
    steps = 1000
    for attempt in range(6):
        words = ["check", SCRIPT, "-D", f"steps={steps}", "--budget", "1"]
        seconds, done = call(gridtune, folder, f"check{attempt}", *words)
        done.check_returncode()
        if abs(seconds / COMPILE_S - 1) < 0.06:
            break
        steps = round(steps * (COMPILE_S / seconds) ** 0.5)
    print(f"one variant of {steps} steps compiles in {seconds:.1f} s", flush=True)
    return steps


def main(gridtune, folder):
    steps = calibrate(gridtune, folder)
    cases = {"one size": ["--sizes", "2^20"], "four sizes": [], "two types": ["-D", "both=1"]}
    for number, (title, extra) in enumerate(cases.items()):
        words = ["run", SCRIPT, "-D", f"steps={steps}", "--budget", f"{BUDGET_S}s", "--json"]
        database = folder / f"budget{number}.db"
        seconds, done = call(gridtune, folder, f"run{number}", *words, "--db", database, *extra)
        report = json.loads(done.stdout)
        rows = report["results"]
        print(
            f"{title}: {seconds:.2f} s, exit {done.returncode}, "
            f"tried {[row['tried'] for row in rows]}, {len(report['skipped'])} sizes skipped, "
            f"{done.stderr.count(' s left')} lines of progress",
            flush=True,
        )
        assert rows and all(row["incomplete"] for row in rows), done.stderr
        assert seconds <= 1.1 * BUDGET_S + 1, done.stderr


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
