"""Draws scripts of the array template, and holds each schedule's results against NumPy.

Usage: main.py [SCHEDULE...], in an empty folder. It fails if a SCHEDULE was never launched.
docs/architecture.md lists the environment variables.
"""

from __future__ import annotations

import faulthandler
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from calls import Arena, Failure, cuda, draw_calls
from drawing import FEATURES, draw_script
from drawing_indexed import draw_indexed_script
from drawing_irregular import draw_irregular_script
from scripts import Script

import gridtune

Config = dict[str, Any]
DEFAULTS = {"SEED": 1, "FIRST": 0, "COUNT": 30, "CONFIGS": 2, "ELEMENTS": 2**17}
SEED, FIRST, COUNT, CONFIGS, ELEMENTS = (int(os.environ.get(k) or v) for k, v in DEFAULTS.items())
KIND = os.environ.get("KIND", "")
DRAWINGS = {"indexed": draw_indexed_script, "irregular": draw_irregular_script}
WITHOUT = set(os.environ.get("WITHOUT", "").replace(",", " ").split())
TRAITS = r"edges=packed|residency=\w+|exact_shape=(?=[\dN])|rows_per_thread=(?!1\b)"
SPELL = """
    local s = {}
    for key, value in next, p do s[#s + 1] = key .. "=" .. value end
    table.sort(s)
    s = table.concat(s, ",")
   """


def spell(config: Config) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(config.items()))


class Example:
    """One script, from its drawing to its launches."""

    def __init__(self, number: int, arch: str) -> None:
        self.random, self.arch = Random(f"{SEED}/{number}/calls"), arch
        if KIND:
            self.script: Script = DRAWINGS[KIND](SEED, number, ELEMENTS)
        else:
            self.script = draw_script(SEED, number, WITHOUT, ELEMENTS)
        os.environ["GRIDTUNE_LOCKS"] = tempfile.mkdtemp(dir=".")  # its times do not matter
        self.path, self.db = Path(f"{self.script.name}.lua"), f"{self.script.name}.db"
        self.mode = ["--db", self.db, "--l2", "warm"] + ["--chained"] * self.script.chained
        self.launches: Counter[str] = Counter()
        self.where = ""

    def command(self, *words: str, may_fail: bool = False) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(["gridtune", *words], capture_output=True, text=True, check=False)
        if done.returncode and not may_fail:
            raise Failure(f"gridtune {' '.join(words)}\n{done.stderr[-2000:]}{done.stdout[-1500:]}")
        return done

    def check_script(self) -> None:
        options = ["--arch", self.arch, "--jobs", "2"] + ["--chained"] * self.script.chained
        self.command("check", str(self.path), *options)

    def choose_configs(self) -> None:
        """Leaves the script a few of each schedule's, which a constraint has listed.

        `run` lists them, since they depend on the GPU's SMs and L2, which `check` only assumes.
        """
        self.path.write_text(self.script.lua(f"{SPELL} print(s) return false"))
        listing = self.command("run", str(self.path), *self.mode, may_fail=True).stderr
        offered: dict[str, list[str]] = {}
        for config, name in sorted(set(re.findall(r"script: (\S*schedule=(\w+)\S*)", listing))):
            traits = re.findall(TRAITS, config)
            offered.setdefault(" ".join([name, *traits]), []).append(config)
        if not offered:
            raise Failure(f"no config is offered\n{listing}")
        chosen = [self.random.sample(some, min(CONFIGS, len(some))) for some in offered.values()]
        tests = "\n    or ".join(f"s == '{config}'" for some in chosen for config in some)
        self.path.write_text(self.script.lua(f"{SPELL} return {tests}"))
        self.offered = {kind.split()[0] for kind in offered}

    def tune(self) -> tuple[str, list[Config]]:
        self.check_script()
        options = ["--json", "--jobs", "2", "--timeout", "5min", *self.mode]
        done = self.command("run", str(self.path), *options, may_fail=True)
        with closing(sqlite3.connect(self.db)) as db:
            trials = db.execute(
                "SELECT config, outcome, detail FROM trials JOIN variants v ON v.id = variant_id"
            ).fetchall()
        failed = [f"{spell(json.loads(c))}: {o}: {why}" for c, o, why in trials if o != "ok"]
        configs = [json.loads(config) for config, _, _ in trials]
        failed += [f"{s} was not tried" for s in self.offered - {c["schedule"] for c in configs}]
        if failed or done.returncode:
            raise Failure("\n".join([*failed, done.stderr[-2000:]]))
        return json.loads(done.stdout)["device"], configs

    def launch(self, device: str, configs: list[Config]) -> None:
        calls = draw_calls(self.random, self.script)
        arena = Arena(calls)
        for config in configs:
            name = self.script.name
            self.command("pin", name, "--config", spell(config), "--device", device, *self.mode)
            kernel = gridtune.load(name, db=self.db, warm=True, chained=self.script.chained)
            for call in calls:
                before = len(call.configs)
                try:
                    chosen = call.check(kernel, arena)
                except (Failure, gridtune.Error) as error:
                    launched = spell(call.configs[-1]) if call.configs[before:] else "nothing"
                    raise Failure(f"{launched}\nat {call}\n{error}") from None
                if call is calls[0] and chosen != config:
                    raise Failure(f"{spell(config)} is pinned, but {spell(chosen)} answers {call}")
                self.launches[chosen["schedule"]] += len(call.configs) - before
            kernel.close()
        arena.free()


def try_example(number: int, arch: str) -> tuple[Counter[str], str]:
    """Its launches by schedule, and what went wrong."""
    faulthandler.enable()
    np.seterr(all="ignore")
    example = Example(number, arch)
    try:
        example.choose_configs()
        device, configs = example.tune()
        try:
            cuda("cuCtxSynchronize")
        except Failure as error:
            return example.launches, f"script {number} was not launched after a fault: {error}"
        example.launch(device, configs)
    except Exception as error:
        cause = error if isinstance(error, Failure) else traceback.format_exc()
        again = (
            f"SEED={SEED} FIRST={number} COUNT=1 CONFIGS={CONFIGS} ELEMENTS={ELEMENTS}"
            f" KIND={KIND} WITHOUT={','.join(sorted(WITHOUT))}"
        )
        return example.launches, f"FAILED {again}\n{cause}\n{example.path.read_text()}"
    return example.launches, ""


def main() -> int:
    if WITHOUT - set(FEATURES):
        sys.exit(f"WITHOUT takes {', '.join(FEATURES)}")
    doctor = subprocess.run(["gridtune", "doctor", "--json"], capture_output=True, check=True)
    arch = f"sm_{json.loads(doctor.stdout)['devices'][0]['arch']}"
    launches: Counter[str] = Counter()
    failures, started = 0, time.monotonic()
    with ProcessPoolExecutor(min(COUNT, len(os.sched_getaffinity(0)), 16)) as pool:
        numbers = range(FIRST, FIRST + COUNT)
        for future in as_completed(pool.submit(try_example, n, arch) for n in numbers):
            counts, failure = future.result()
            launches += counts
            failures += bool(failure)
            print(failure, end="\n" * bool(failure), flush=True)
    print(f"{failures} of {COUNT} scripts failed in {time.monotonic() - started:.0f} s")
    print("launches:", ", ".join(f"{name} {count}" for name, count in sorted(launches.items())))
    missed = [name for name in sys.argv[1:] if not launches[name]]
    if missed:
        print("FAILED: no launch used", ", ".join(missed))
    return int(bool(failures or missed))


if __name__ == "__main__":
    sys.exit(main())
