"""Turns tensors, arrays and numbers into what a kernel takes.

Whoever holds a tensor has imported its library, so this looks in sys.modules and imports neither.
"""

from __future__ import annotations

import ctypes
import functools
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._native import InvalidArgumentError, Type, library

SCALAR_BYTES = 16  # of the widest type


class Element(NamedTuple):
    """A row of the library's table of types."""

    dtype: str
    kind: str
    size: int


@functools.cache
def element_type(name: str) -> Element:
    row = Type()
    library().gt_type_info(name.encode(), row)
    return Element(row.dtype.decode(), row.kind.decode(), row.bytes)


class Array(NamedTuple):
    address: int
    dtype: str
    length: int
    nbytes: int
    contiguous: bool
    layout: Callable[[], tuple[Sequence[int], Sequence[int]]]  # the shape, and strides in elements
    device: int
    current_stream: Callable[[int], int]


def torch_stream(device: int) -> int:
    return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)


def cupy_stream(device: int) -> int:
    return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)


def from_torch(name: str, tensor: Any) -> Array:
    if not tensor.is_cuda:
        raise InvalidArgumentError(f"'{name}' is on {tensor.device}, not on a GPU")
    if tensor.layout != sys.modules["torch"].strided:
        raise InvalidArgumentError(f"'{name}' must be dense, not {tensor.layout}")
    if tensor.is_conj() or tensor.is_neg():
        raise InvalidArgumentError(
            f"'{name}' is conjugated or negated only by a flag, and not in its memory; "
            "call resolve_conj() and resolve_neg() on it"
        )
    return Array(
        address=tensor.data_ptr(),
        dtype=str(tensor.dtype).removeprefix("torch."),
        length=tensor.numel(),
        nbytes=tensor.numel() * tensor.element_size(),
        contiguous=tensor.is_contiguous(),
        layout=lambda: (tensor.shape, tensor.stride()),
        device=tensor.device.index,
        current_stream=torch_stream,
    )


def cupy_layout(name: str, array: Any) -> tuple[Sequence[int], Sequence[int]]:
    if any(stride % array.itemsize for stride in array.strides):
        raise InvalidArgumentError(f"the strides of '{name}' are not whole elements")
    return array.shape, [stride // array.itemsize for stride in array.strides]


def from_cupy(name: str, array: Any) -> Array:
    return Array(
        address=array.data.ptr,
        dtype=array.dtype.name,
        length=array.size,
        nbytes=array.nbytes,
        contiguous=array.flags.c_contiguous,
        layout=lambda: cupy_layout(name, array),
        device=array.device.id,
        current_stream=cupy_stream,
    )


LIBRARIES = (("torch", "Tensor", from_torch), ("cupy", "ndarray", from_cupy))


def as_array(name: str, value: object, device: int, strided: bool = False) -> Array:
    """An array on that GPU, which is contiguous unless it may be `strided`."""
    for module, kind, convert in LIBRARIES:
        if isinstance(value, getattr(sys.modules.get(module), kind, ())):
            array = convert(name, value)
            break
    else:
        raise TypeError(
            f"'{name}' must be a PyTorch tensor or a CuPy array, not {type(value).__name__}"
        )
    if not (array.contiguous or strided):
        raise InvalidArgumentError(f"'{name}' is not contiguous")
    if array.length and array.device != device:
        raise InvalidArgumentError(
            f"'{name}' is on GPU {array.device} and the kernel on GPU {device}; "
            f"load it with device={array.device}"
        )
    return array


def encode(value: Any, name: str) -> bytes:
    element = element_type(name)
    if element.kind in ("signed", "unsigned"):  # a double cannot hold them all
        return operator.index(value).to_bytes(
            element.size, "little", signed=element.kind == "signed"
        )
    if element.kind == "complex" and not isinstance(value, str):
        number = complex(value)
    else:
        number = complex(ctypes.c_double(value).value)
    encoded = ctypes.create_string_buffer(element.size)
    library().gt_type_encode(name.encode(), number.real, number.imag, encoded)
    return encoded.raw


def as_scalar(name: str, value: object, element: str) -> bytes:
    try:
        return encode(value, element)
    except (ValueError, OverflowError, TypeError):
        raise InvalidArgumentError(f"'{name}' must be one {element}, not {value!r}") from None
