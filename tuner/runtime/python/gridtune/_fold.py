"""The library's rule for extra leading dimensions, for arrays that it does not get to see."""

from __future__ import annotations

from collections.abc import Sequence

from ._native import InvalidArgumentError


def leading_rank(name: str, has: int, spans: int, *, folds: bool, script_rank: int) -> int:
    """How many of an array's dimensions stand for the first that it spans."""
    leading = has - spans + 1
    if leading == 1 or (folds and leading >= (script_rank > 1)):
        return leading
    rule = "; more fold only into a first dim that is just a batch" if leading > 1 else ""
    raise InvalidArgumentError(f"'{name}' has {has} dimensions, not {spans}{rule}")


def merged_stride(shape: Sequence[int], strides: Sequence[int]) -> int | None:
    """The stride of these dimensions as one, or None if they do not run on into each other."""
    spanned = [(n, stride) for n, stride in zip(shape, strides, strict=True) if n > 1]
    if any(spanned[d][1] != n * stride for d, (n, stride) in enumerate(spanned[1:])):
        return None
    return spanned[-1][1] if spanned else strides[-1] if strides else 1
