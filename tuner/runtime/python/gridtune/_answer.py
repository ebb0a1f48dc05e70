"""What a query returns."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass

from . import _native


@dataclass(frozen=True)
class Answer:
    """The config and the launch to use at one size, and how far they can be trusted."""

    match: str
    size_match: str
    source_device: str
    verified: bool
    replayed: bool
    config: dict[str, int | float | str | bool]
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    shared: int
    tuned_size: tuple[int, ...]  # three, or as many as it or the size has
    time_us: float
    loss: float | None


def ask(query: Callable[..., object], size: _native.Size) -> Answer:
    """`query` takes a size and its rank, and fills in an answer and the tuned size."""
    answer, tuned = _native.Answer(), _native.AllDims()
    dims = _native.dims(size, len(tuned))
    query(dims, len(dims), answer, tuned)
    rank = max([len(dims), *(d + 1 for d, n in enumerate(tuned[:]) if n > 1)])
    match_name = _native.library().gt_match_name
    return Answer(
        match=match_name(answer.match).decode(),
        size_match=match_name(answer.size_match).decode(),
        source_device=answer.source_device.decode(errors="replace"),
        verified=bool(answer.verified),
        replayed=bool(answer.replayed),
        config=json.loads(answer.config),
        grid=tuple(answer.grid),
        block=tuple(answer.block),
        shared=answer.shared,
        tuned_size=tuple(tuned[:rank]),
        time_us=answer.time_us,
        loss=answer.loss if answer.loss >= 0 else None,
    )
