"""How long softmax takes to tune from empty caches, against Helion at its `quick` effort.

Usage: helion_softmax.py FOLDER
"""

import os
import sys
import tempfile
import time

import helion
import helion.language as hl
import torch
from array_cases import BF16, ROW_CASES, Case, from_empty_caches, tune


@helion.kernel(autotune_effort="quick")
def softmax(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    for rows in hl.tile(x.size(0)):
        y[rows, :] = torch.softmax(x[rows, :], dim=1)
    return y


def from_nothing(cases, folder):
    return tune(cases, env=from_empty_caches(folder))


def main(folder):
    cases = [case for case in ROW_CASES if case.kind == "softmax" and case.dtype == BF16]
    one = Case("softmax", (16384, 4096))
    in_all, alone = from_nothing(cases, folder), from_nothing([one], folder)
    for cache in ("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "HELION_CACHE_DIR"):
        os.environ[cache] = tempfile.mkdtemp(dir=folder)
    inputs = one.make_inputs()
    started = time.monotonic()
    softmax(*inputs)
    torch.cuda.synchronize()
    theirs = time.monotonic() - started
    print(f"softmax at {len(cases)} shapes: {in_all:.1f} s")
    print(f"{one} alone: {alone:.1f} s, and with Helion {theirs:.1f} s")
    print(f"per shape: {theirs / (in_all / len(cases)):.1f}x faster; alone: {theirs / alone:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
