"""Launches a node's kernel on the arguments that Inductor's wrapper gives Triton's."""

from __future__ import annotations

import ctypes
import functools
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import _native
from .._kernel import Kernel

FIELDS = len(_native.Array._fields_)


class Place(NamedTuple):
    """Of one of the script's arrays, within an argument of the call."""

    position: int
    dtype: Any
    is_written: bool
    shape: list[int]
    strides: list[int]
    offset: int

    def view(self, args: tuple[Any, ...]) -> Any:
        """It raises RuntimeError if that would leave the tensor's memory."""
        tensor = args[self.position]
        if tensor.dtype != self.dtype or self.offset < 0:
            raise RuntimeError(f"argument {self.position} is not what was compiled for")
        return tensor.as_strided(self.shape, self.strides, tensor.storage_offset() + self.offset)


class Layout(NamedTuple):
    size: list[int]
    places: list[Place]
    scalars: list[int | float]
    slabs: (
        tuple[int, int] | None
    )  # an argument whose lines are added up later, and in how many sums


def launcher(kernel: Kernel, layout: Layout) -> Callable[..., None]:
    """Everything but the addresses is worked out here, once."""
    fields: list[int] = []
    kept: list[Any] = []

    def address(value: Any) -> int:
        kept.append(value)
        return ctypes.addressof(value)

    for place in layout.places:
        extents = ctypes.c_int64 * len(place.shape)
        fields += [
            0,
            0,
            len(place.shape),
            address(extents(*place.shape)),
            address(extents(*place.strides)),
        ]
    for scalar in layout.scalars:
        value = ctypes.c_int64(scalar) if isinstance(scalar, int) else ctypes.c_double(scalar)
        fields += [address(value), 0, 0, 0, 0]
    starts = [(place.position, place.offset * place.dtype.itemsize) for place in layout.places]
    addresses, pack = slice(0, FIELDS * len(starts), FIELDS), struct.Struct(f"{len(fields)}P").pack
    function, handle = _native.library()["gt_launch_arrays"], kernel._handle
    count, slabs = ctypes.c_size_t(len(fields) // FIELDS), layout.slabs

    @functools.lru_cache(maxsize=64)
    def options(stream: int) -> Any:
        size, more = _native.dims(layout.size[:3]), _native.dims(layout.size[3:] or 1)
        return ctypes.byref(_native.LaunchOptions(size=size, more_size=more, stream=stream))

    def launch(*args: Any, stream: int, _kept: object = kept) -> None:
        if slabs:
            args[slabs[0]].zero_()
        arrays = fields.copy()
        arrays[addresses] = [args[position].data_ptr() + start for position, start in starts]
        if status := function(handle, pack(*arrays), count, options(stream)):
            _native.raise_on_failure(status)

    return launch
