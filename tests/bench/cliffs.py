"""Times the scripts in cliffs/, which are hard to schedule, against a copy and against PyTorch.

Usage: cliffs.py RESULTS.json [PATTERN]

PATTERN is looked for in a case's name and size, as in "grey 16777216x3", and in "tuning 2^31",
which times the tuner. PEERS is a pattern for the peers to take. BASELINE is another build to time.
"""

import re
import subprocess
import sys
from pathlib import Path

from array_cases import from_empty_caches
from cliff_cases import FOLDER, all_cases
from script_cases import ask, config_text, run_cases, summarise

HUGE_SIZE = "2^31"
HUGE_TITLE = f"tuning {HUGE_SIZE}"


def tune_huge_norm(folder: Path) -> bool:
    """It runs last, so that it has the machine to itself."""
    words = ("run", FOLDER / "whole_norm.lua", "--sizes", HUGE_SIZE)
    try:
        run = ask("gridtune", *words, env=from_empty_caches(folder))
    except subprocess.SubprocessError as error:
        print(f"{HUGE_TITLE} FAILED: {error}", flush=True)
        return False
    result = run["results"][0]
    print(
        f"{HUGE_TITLE} elements of whole_norm from empty caches: {run['seconds']:.1f} s for "
        f"{result['tried']} configs; {result['time_us']:.0f} us; {config_text(result['config'])}",
        flush=True,
    )
    return True


def main(output: str, pattern: str = "") -> None:
    cases = [case for case in all_cases() if re.search(pattern, str(case))]
    times_tuning = re.search(pattern, HUGE_TITLE)
    if not cases and not times_tuning:
        sys.exit(f"no case matches '{pattern}'")
    failed: list[str] = []
    if cases:
        rows, failed = run_cases(cases, Path(output), batch=len(cases), tuners=1)
        summarise(rows)
    if times_tuning and not tune_huge_norm(Path(output).parent):
        failed.append(HUGE_TITLE)
    if failed:
        sys.exit(f"FAILED: {'; '.join(failed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
