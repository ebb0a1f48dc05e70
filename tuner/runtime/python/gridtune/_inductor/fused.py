"""A fused node as the translator sees it, with none of Inductor's classes in it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

Expr = Any  # of SymPy


class Buffer(NamedTuple):
    position: int | None  # among the kernel's arguments, unless it stays in registers
    dtype: Any
    length: Expr  # of its memory, in elements


class Part(NamedTuple):
    """One of the loops that were fused."""

    ranges: list[Expr]  # outermost first
    run: Callable[[Any, list[Expr]], None]  # with a handler of its operations, at these indices


class Fused(NamedTuple):
    rows: Expr
    length: Expr  # of what a reduction or a scan runs over, or 1
    parts: list[Part]
    buffer: Callable[[str], Buffer]
    written: set[int]  # the positions of the arguments that Triton's kernel stores in
    hints: dict[Expr, int]  # the symbolic sizes that the call knows, and their values when traced
    simplify: Callable[[Expr, dict[Expr, Expr]], Expr]  # given the indices' extents
    floor_divide: Callable[[Expr, Expr], Expr]  # SymPy's floor would be worked out in floats
    in_python: Callable[[Expr], str]
    has_long_indices: bool
    # Sums across the rows go into slabs of this buffer, whose lines are added up afterwards.
    slabs: Buffer | None
    slab_count: int
