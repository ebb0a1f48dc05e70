"""The C extension, whose source is in the folder `call`."""

from collections.abc import Callable, Mapping
from typing import Any

from ._frameworks import Framework

def bind(
    address_of: Callable[[str], int | None],
    invalid: type[Exception],
    raise_on_failure: Callable[[int], None],
    frameworks: Mapping[type, Framework],
    /,
) -> None:
    """It must come before the other functions."""

def signature(name: str, kernel: int, /) -> object:
    """A capsule for the gt_kernel at that address."""

def close(signature: object, /) -> None:
    """Unloads its kernel, once the calls that are in progress have returned."""

def launch(
    first: object,
    table: Mapping[bytes, object],
    values: tuple[object, ...],
    size: tuple[int, ...] | None,
    stream: int | None,
    workspace: object,
    /,
) -> Any:
    """`first` is any of the kernel's signatures, and `table` gives the one for the arrays' types.

    Its key has two bytes for each argument: DLPack's code and the bits, or zeros if it is no array.
    """
