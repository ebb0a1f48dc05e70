"""Holds a node's kernel against Triton's on copies of a real call, for its results and its time."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from typing import Any

import torch

from .launch import Layout

Launch = Callable[..., object]
Args = tuple[Any, ...]
# By the bytes of a float: how far two right results may be apart, in terms of the usual value.
SLACK = {1: 2.0**-2, 2: 2.0**-6, 4: 2.0**-15, 8: 2.0**-40}
UNSPLIT_SLACK = 2.0**-10  # where each of Triton's threads adds up a long row's terms in turn
STEPPED_SHARE = 1e-4  # of integers, which may differ where a float was at a threshold
SHAKES = (0, 3), (-5, 0), (0, 7)  # to one side, so that a mean moves too
PIECE, ROUNDS = 1 << 24, 7
ROUT_US = 5000  # a lead that needs no second round, as over an unsplit reduction


def _copies(args: Args, positions: set[int]) -> Args:
    """Tensors that share memory with one of those share the copy."""
    storages = {args[p].untyped_storage().data_ptr(): args[p].untyped_storage() for p in positions}
    storages = {address: storage.clone() for address, storage in storages.items()}

    def copy(x: Any) -> Any:
        storage = storages.get(x.untyped_storage().data_ptr()) if torch.is_tensor(x) else None
        return (
            x
            if storage is None
            else x.new_empty(0).set_(storage, x.storage_offset(), x.shape, x.stride())
        )

    return tuple(map(copy, args))


def _results(layout: Layout, args: Args) -> list[Any]:
    slabs, count = layout.slabs or (None, 0)
    written = [place for place in layout.places if place.is_written]
    results = [place.view(args) for place in written if place.position != slabs]
    if slabs is not None:
        columns = next(p for p in written if p.position == slabs).view(args).numel()
        results += args[slabs].view(count, -1, columns).sum(1).unbind()
    return results


def _pieces(*arrays: Any) -> list[tuple[Any, ...]]:
    """So that comparing takes little memory."""
    shape = arrays[0].shape
    if arrays[0].numel() <= PIECE:
        return [arrays]
    dim = shape.index(max(shape))
    return list(zip(*(a.chunk(arrays[0].numel() // PIECE + 1, dim) for a in arrays), strict=True))


def _count_wrong(slack: float, got: Any, want: Any, *shaken: Any) -> int:
    if not want.is_floating_point():
        return sum(int((a != b).sum()) for a, b in _pieces(got, want))
    wrong = 0
    for pieces in _pieces(got, want, *shaken):
        a, b, *others = (
            piece.to(torch.float64 if want.itemsize > 4 else torch.float32) for piece in pieces
        )
        sizes = b.abs().nan_to_num(0, 0)
        noise = sum(((c - b).abs().nan_to_num(0, 0) for c in others), b.new_zeros(()))
        usual = sizes.clamp(max=1e30).mean() if want.itemsize < 8 else sizes.mean()
        allowed = slack * (sizes + usual) + 8 * (noise + noise.mean())
        wrong += int((~(((a - b).abs() <= allowed) | (a == b) | (a.isnan() & b.isnan()))).sum())
    return wrong


def _memory(tensor: Any, dtype: Any) -> Any:
    return tensor.new_empty(0, dtype=dtype).set_(tensor.untyped_storage())


def _shake(layout: Layout, args: Args, reach: tuple[int, int]) -> Args:
    """Copies whose wide floats are off by a few last bits."""
    positions = {place.position for place in layout.places}
    wide = {p for p in positions if args[p].is_floating_point() and args[p].itemsize >= 4}
    args = _copies(args, wide | {place.position for place in layout.places if place.is_written})
    for tensor in (args[p] for p in wide):
        memory = _memory(tensor, tensor.dtype)
        steps = torch.empty_like(memory).uniform_(
            *reach, generator=torch.Generator(tensor.device).manual_seed(0)
        )
        memory.addcmul_(memory.nan_to_num(0, 0, 0), steps, value=torch.finfo(tensor.dtype).eps)
    return args


def compare(
    triton: Launch, ours: Launch, layout: Layout, args: Args, stream: int, is_whole: bool
) -> tuple[str, Args]:
    """Says how they differ, if they do, and returns arguments that both may be run on again.

    A sum that cancels is mostly rounding, which shows when Triton's inputs are rounded otherwise.
    """
    written = {place.position for place in layout.places if place.is_written}
    theirs, mine = _copies(args, written), _copies(args, written)
    triton(*theirs, stream=stream)
    ours(*mine, stream=stream)
    got, wanted = _results(layout, mine), _results(layout, theirs)
    reals = [want.itemsize for want in wanted if want.is_floating_point()]
    has_reals = any(place.dtype.is_floating_point for place in layout.places)

    shaken: list[list[Any]] = []

    def difference() -> str:
        for number, (a, b, *others) in enumerate(zip(got, wanted, *shaken, strict=True)):
            # Triton may read a narrow result back, where ours still has it unrounded.
            size = min([b.itemsize, *(n for n in reals if n > 1)])
            slack = max(SLACK[size], UNSPLIT_SLACK * (is_whole and size < 8))
            wrong = _count_wrong(slack, a, b, *others)
            if wrong > b.numel() * STEPPED_SHARE * (has_reals and not b.is_floating_point()):
                return (
                    f"{wrong} of {b.numel()} elements of its result {number} differ from Triton's"
                )
        return ""

    told = difference()
    for reach in SHAKES:
        if told:
            others = _shake(layout, args, reach)
            triton(*others, stream=stream)
            shaken.append(_results(layout, others))
            told = difference()
    if told:
        return told, mine
    for a, b in zip(got, wanted, strict=True):
        a.copy_(b)
    rest = written - set(layout.slabs[:1] if layout.slabs else ())
    is_same = all(
        torch.equal(_memory(mine[p], torch.uint8), _memory(theirs[p], torch.uint8)) for p in rest
    )
    return "" if is_same else "it leaves out some of what Triton's stores", mine


def wait_for(device: int) -> None:
    torch.cuda.synchronize(device)


def is_capturing() -> bool:
    return bool(torch.cuda.is_current_stream_capturing())


def race(launches: list[Callable[[], object]], device: int) -> list[float]:
    """The microseconds of each. They take turns, and a long read before each empties L2 and gives
    the host time to queue the launch."""
    l2_bytes = torch.cuda.get_device_properties(device).L2_cache_size
    flush = torch.zeros(max(l2_bytes, 32 << 20), dtype=torch.float32, device=f"cuda:{device}")

    def medians(rounds: int) -> list[float]:
        turns = launches * rounds
        events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in turns]
        for launch, (start, end) in zip(turns, events, strict=True):
            flush.sum()
            start.record()
            launch()
            end.record()
        events[-1][1].synchronize()
        times = [1000 * start.elapsed_time(end) for start, end in events]
        return [statistics.median(times[k :: len(launches)]) for k in range(len(launches))]

    first = medians(1)
    return first if max(first) - min(first) > ROUT_US else medians(ROUNDS)
