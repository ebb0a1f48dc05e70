"""The processes in which the array benchmarks compile their peers and time their cases."""

import functools
import importlib
import multiprocessing
import traceback
from collections.abc import Callable
from multiprocessing.pool import Pool
from typing import Any

import array_peers
import torch
from array_race import Row
from graphs import shared_pool

DEADLINE_S = 240  # a pool waits for ever for a process that has died


def import_compiler() -> None:
    if array_peers.is_wanted("torch.compile"):
        importlib.import_module("torch._inductor.compile_fx")


def start_pool(processes: int) -> Pool:
    """Its processes spend seconds on imports, which need no GPU and so can go on beside a tuner."""
    pool = multiprocessing.get_context("spawn").Pool(processes)
    for _ in range(processes):
        pool.apply_async(import_compiler)
    return pool


def start_compilers(jobs: int) -> Pool:
    """Two cores are left for the tuners and the timer."""
    return start_pool(max(1, min(14, jobs, multiprocessing.cpu_count() - 2)))


def compile_config(field: Callable[[Any], Any], case: Any, peer: str, position: int) -> None:
    try:
        field(case)[peer][position](*case.make_inputs())
        torch.cuda.synchronize()
    except Exception as error:  # the timer says more
        print(f"{peer} on {case}: {type(error).__name__}", flush=True)
    torch.cuda.empty_cache()


def compile_ahead(
    pool: Pool, field: Callable[[Any], Any], configs: list[tuple[Any, str, int]]
) -> None:
    """Fills the peers' disk caches, before anything is timed. A config is a case, the name of a
    peer in `field(case)`, and a position in that peer's list."""
    jobs = [(field, *config) for config in configs]
    pool.starmap_async(compile_config, jobs, chunksize=1).wait(DEADLINE_S)


@functools.cache
def side_stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()


def try_case(measure: Callable[..., Row], case: object, *more: object) -> Row | None:
    """None for a case that fails. It raises only if the process can no longer use the GPU."""
    row = None
    try:
        with torch.cuda.stream(side_stream()):
            row = measure(case, *more)
    except Exception:
        print(f"{case} FAILED: {traceback.format_exc()}", flush=True)
    torch.cuda.synchronize()
    shared_pool.cache_clear()
    torch.cuda.empty_cache()
    return row


class Timer:
    """Measures cases in another process, which is replaced if a kernel crashes it."""

    def __init__(self) -> None:
        self.pool = start_pool(1)

    def run(self, measure: Callable[..., Row], case: object, *more: object) -> Row | None:
        """Returns `measure(case, *more)`, or says why that failed and returns None."""
        try:
            return self.pool.apply_async(try_case, (measure, case, *more)).get(DEADLINE_S)
        except Exception as error:
            print(f"{case} FAILED, and ended its process: {error!r}", flush=True)
            self.close()
            self.pool = start_pool(1)
            return None

    def close(self) -> None:
        self.pool.terminate()
