"""Under torch.autocast, casts an operator's inputs to those of a signature that was tuned."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from ._kernel import Kernel
from ._signatures import Dtypes
from ._values import element_type

CASTABLE = ("float32", "float16", "bfloat16")  # as in PyTorch, which leaves float64 alone


def find_dtypes(kernel: Kernel, given: Dtypes, low: str) -> Dtypes:
    """The given ones if a signature takes them, else float32, and else autocast's own type."""
    castable = [
        i for i, a in enumerate(kernel.arguments) if a.role == "input" and given[i] in CASTABLE
    ]
    fixed = [None if i in castable else dtype for i, dtype in enumerate(given)]
    wide = tuple("float32" if i in castable else dtype for i, dtype in enumerate(given))
    # One input is enough to pick a signature, which may keep others in float32.
    narrow = [(*fixed[:i], low, *fixed[i + 1 :]) for i in castable]
    for wish in (given, wide, *narrow):
        with contextlib.suppress(TypeError):
            arguments = kernel._signatures.choose(wish).arguments
            taken = tuple(element_type(argument.type).dtype for argument in arguments)
            if all(taken[i] in (given[i], "float32", low) for i in castable):
                return taken
    return given


def attach_autocast(torch: Any, op: Any, library: Any, kernel: Kernel) -> None:
    positions = [i for i, argument in enumerate(kernel.arguments) if argument.role != "output"]

    @functools.cache
    def find_casts(dtypes: tuple[Any, ...], low: Any) -> list[Any]:
        """For each of the operator's arguments, a dtype or None."""
        named = dict(zip(positions, dtypes, strict=True))
        given = tuple(dtype_text(named.get(i)) for i in range(len(kernel.arguments)))
        taken = find_dtypes(kernel, given, str(dtype_text(low)))
        return [
            getattr(torch, str(taken[i])) if given[i] and taken[i] != given[i] else None
            for i in positions
        ]

    def call(device: str, key: Any, *values: Any) -> Any:
        dtypes = tuple(getattr(value, "dtype", None) for value in values)
        casts = zip(values, find_casts(dtypes, torch.get_autocast_dtype(device)), strict=True)
        with torch._C._ExcludeDispatchKeyGuard(key):
            return op(*(value.to(dtype) if dtype else value for value, dtype in casts))

    for device in ("cuda", "cpu"):
        name = f"Autocast{device.upper()}"
        key = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name))
        library.impl(op, functools.partial(call, device, key), name)


def dtype_text(dtype: Any) -> str | None:
    return None if dtype is None else str(dtype).removeprefix("torch.")
