"""Checks the contenders of one case of an array benchmark, and times them.

A sample is a CUDA graph of 2 to 32 launches over rotating inputs, each with an output of its own,
with L2 flushed before it. The contenders take turns, and each gets the median of 7.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import array_peers
import torch
from array_cases import (
    BF16,
    DROPOUT_CASES,
    DROPPED,
    KINDS,
    SCAN_CASES,
    SMALLEST,
    launcher,
    versions,
)
from graphs import capture, race, train_length

import gridtune

RERUNS = 20

Launch = Callable[..., Any]  # takes a case's inputs, and returns its result
Field = dict[str, list[Launch]]  # the configs of each contender
Row = dict[str, Any]  # what is saved of a case


def check_close(want, slack, got):
    got = got.reshape(want.shape).to(want.dtype)
    scale = want.abs().float().mean().item()
    torch.testing.assert_close(got, want, rtol=slack, atol=4 * slack * scale)


def check_dropout(x, slack, got):
    """No two generators drop the same elements, so this holds the share to five deviations."""
    kept, live = got != 0, (x != 0).sum().item()
    share, deviation = kept.sum().item() / live, math.sqrt(DROPPED * (1 - DROPPED) / live)
    assert abs(share - (1 - DROPPED)) < 5 * deviation, f"it keeps {share} of the elements"
    check_close(x.float() * kept / (1 - DROPPED), slack, got)


def expectation(case, inputs):
    """A function that checks a result, and the bytes that the case writes."""
    slack = 0.03 if case.dtype == BF16 else 1e-5  # eager rounds between its steps
    if case in DROPOUT_CASES:
        mask = inputs[0].numel() if case.kind == "masked dropout" else 0
        return functools.partial(check_dropout, inputs[0], slack), inputs[0].nbytes + mask
    precise = torch.float32 if case.dtype == BF16 else torch.float64
    want = KINDS[case.kind].eager(*(array.to(precise) for array in inputs))
    if not want.is_floating_point():
        return functools.partial(check_close, want, 0), want.nbytes
    if case in SCAN_CASES:  # a peer's carry is rounded once for each of thousands of tiles
        slack = 1e-4
    want = want.to(case.dtype)
    return functools.partial(check_close, want, slack), want.nbytes


def fastest(configs, sets, length, check):
    for launch in configs:
        check(launch(*sets[0]))
    if len(configs) == 1:
        return configs[0]
    return min(configs, key=lambda launch: race([capture([launch], sets, length)], length, 5)[0])


def bits_vary(launch, inputs):
    first = launch(*inputs).view(torch.uint8)
    return any(not torch.equal(launch(*inputs).view(torch.uint8), first) for _ in range(RERUNS))


def copy_graph(moved, copies, length):
    sources = [[torch.randn(moved // 32 * 4, device="cuda")] for _ in range(copies)]
    check = functools.partial(check_close, sources[0][0], 0)
    return capture(
        [fastest(array_peers.copies(), sources, length, check)], sources, length
    ), sources


def our_field(case):
    name, types = KINDS[case.kind].name, f"x={case.type}" if case.kind != "swiglu" else None
    field = {
        title: [launcher(case, gridtune.load(name, types=types, db=version.db))]
        for title, version in versions().items()
    }
    if case in SMALLEST:
        field["chained"] = [launcher(case, gridtune.load(name, types=types, chained=True))]
    return field


def time_contenders(
    case: Any,
    inputs: list[Any],
    moved: int,
    check: Callable[[Any], None],
    ours: Field,
    peers: Field,
    inspect: Callable[[str, Launch], None] = lambda name, launch: None,
) -> dict[str, float]:
    """The microseconds of each contender's fastest config, and of a copy that moves `moved` bytes.

    `check` gets each config's result for `inputs`, and `inspect` each contender's fastest config.
    If either raises, a peer is left out, whereas one of ours fails the case.
    """
    length = train_length(moved)
    sets = [inputs, *(case.make_inputs() for _ in range(min(length, (1 << 30) // moved + 1) - 1))]
    copy, _sources = copy_graph(moved, len(sets), length)  # a graph does not keep its inputs alive
    graphs = {"copy": copy}
    for name, configs in (ours | peers).items():
        try:
            launch = fastest(configs, sets, length, check)
            inspect(name, launch)
            graphs[name] = capture([launch], sets, length)
        except Exception as error:
            if name in ours:
                raise RuntimeError(f"the contender '{name}' failed") from error
            print(f"{name} is left out of {case}: {str(error)[:200]}", flush=True)
    return dict(zip(graphs, race(list(graphs.values()), length, 7), strict=True))


def measure(case):
    inputs, ours, varying = case.make_inputs(), our_field(case), []
    check, written = expectation(case, inputs)
    moved = written + sum(array.nbytes for array in inputs)

    def note_varying(name: str, launch: Launch) -> None:
        if case in SCAN_CASES and bits_vary(launch, inputs):
            assert name not in ours, "gridtune's bits vary from run to run"
            varying.append(name)

    us = time_contenders(case, inputs, moved, check, ours, array_peers.field(case), note_varying)
    peers = {name: t for name, t in us.items() if name != "copy" and name not in ours}
    peer = min(peers.values(), default=us["copy"])
    row = {
        "case": str(case),
        "us": us,
        "of_copy": us["copy"] / us["gridtune"],
        "peer_us": peer,
        "of_peer": peer / us["gridtune"],
    }
    if case in SCAN_CASES:
        steady = [t / us["gridtune"] for name, t in peers.items() if name not in varying]
        row |= {"bits_vary": varying, "of_repeatable_peer": min(steady, default=None)}
    return row
