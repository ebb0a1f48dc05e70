"""Launches that use scratch memory, side by side and in a graph, each on data of its own.

Usage: streams.py TYPE EXAMPLE:SCHEDULE:SIZE..., with each pinned in SCHEDULE.db
"""

import functools
import sys

import torch
from axes import EXAMPLES, assert_same_bits, restore
from common import randn

import gridtune

STREAMS, ROUNDS = [torch.cuda.Stream() for _ in range(4)], 6


def copied(arguments):
    return [a.clone() if torch.is_tensor(a) else a for a in arguments]


def check_streams(kernel, calls, wanted):
    """A spin holds the streams back until all is queued, or the host would be too slow."""
    calls = [copied(call) for call in calls]
    torch.cuda._sleep(20_000_000)
    for stream in STREAMS:
        stream.wait_stream(torch.cuda.current_stream())
    for position, call in enumerate(calls):
        with torch.cuda.stream(STREAMS[position % len(STREAMS)]):
            kernel(*call)
    torch.cuda.synchronize()
    for call, want in zip(calls, wanted, strict=True):
        assert_same_bits(call, want)


def check_graph(kernel, calls, wanted):
    """It has two launches, so that one meets what the other left in the scratch memory."""
    pair, graph = [copied(call) for call in calls[:2]], torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for call in pair:
            kernel(*call)
    for first in range(0, 10, 2):
        for position, call in enumerate(pair, first):
            restore(call, calls[position])
        graph.replay()
        for position, call in enumerate(pair, first):
            assert_same_bits(call, wanted[position])


def run_in_all_ways(kernel, _name, *arguments):
    x, *others = arguments
    calls = [[torch.randn_like(x), *copied(others)] for _ in range(ROUNDS * len(STREAMS))]
    wanted = [copied(call) for call in calls]
    for call in wanted:
        kernel(*call)
    check_streams(kernel, calls, wanted)
    check_graph(kernel, calls, wanted)
    kernel(*arguments)


torch.manual_seed(0)
for case in sys.argv[2:]:
    name, schedule, size = case.split(":")
    print(case, flush=True)
    pinned = gridtune.load(name, db=f"{schedule}.db")
    assert pinned.workspace_bytes
    check, _ = EXAMPLES[name]
    check(randn(*map(int, size.split("x"))), functools.partial(run_in_all_ways, pinned))
print("all agree")
