"""Times launches as CUDA graphs over rotating buffers, with L2 flushed and contenders in turn."""

import functools
import statistics

import torch


def train_length(moved_bytes):
    return max(2, min(32, (2 << 30) // moved_bytes // 2 * 2))


@functools.cache
def shared_pool():
    """A pool lasts only while some graph uses it, so one is kept."""
    keeper = torch.cuda.CUDAGraph()
    keeper.capture_begin()
    torch.zeros(1, device="cuda")
    keeper.capture_end()
    return keeper


def capture(launches, sets, length):
    """Each launch has an output of its own, and every graph the same ones, since where memory lies
    shows in the times."""
    graph, outputs = torch.cuda.CUDAGraph(), []
    graph.capture_begin(pool=shared_pool().pool())
    try:
        for i in range(length):
            outputs.append(launches[i % len(launches)](*sets[i % len(sets)]))
    finally:
        graph.capture_end()
    return graph


def race(graphs, length, rounds):
    flush = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
    samples = [[] for _ in graphs]
    for _ in range(rounds + 1):
        for graph, events in zip(graphs, samples, strict=True):
            events.append([torch.cuda.Event(enable_timing=True) for _ in range(2)])
            flush.zero_()
            events[-1][0].record()
            graph.replay()
            events[-1][1].record()
    torch.cuda.synchronize()
    return [
        statistics.median(1000 * start.elapsed_time(end) / length for start, end in events[1:])
        for events in samples
    ]
