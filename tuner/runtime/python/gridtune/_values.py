"""Turns tensors, arrays and numbers into what a kernel takes.

Whoever holds a tensor has imported its library, so this looks in sys.modules and imports neither.
"""

from __future__ import annotations

import math
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._native import InvalidArgumentError

TYPES = {  # the dtype's name, and the code for `struct`
    "f16": ("float16", "e"),
    "bf16": ("bfloat16", "f"),
    "f32": ("float32", "f"),
    "f64": ("float64", "d"),
    "i8": ("int8", "b"),
    "i16": ("int16", "h"),
    "i32": ("int32", "i"),
    "i64": ("int64", "q"),
    "u8": ("uint8", "B"),
    "u16": ("uint16", "H"),
    "u32": ("uint32", "I"),
    "u64": ("uint64", "Q"),
}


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


def round_to_bf16(single: bytes) -> bytes:
    """To the nearest, and a tie to the even one."""
    bits = int.from_bytes(single, "little")
    is_nan = math.isnan(struct.unpack("<f", single)[0])
    return (0x7FFF if is_nan else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16).to_bytes(2, "little")


def as_scalar(name: str, value: object, element: str) -> bytes:
    try:
        packed = struct.pack("<" + TYPES[element][1], value)
    except (struct.error, OverflowError, TypeError):
        raise InvalidArgumentError(f"'{name}' must be one {element}, not {value!r}") from None
    return round_to_bf16(packed) if element == "bf16" else packed
