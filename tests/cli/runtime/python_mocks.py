"""Arrays in the host's memory that DLPack shows as on a GPU, which suits the stand-in driver."""

from __future__ import annotations

import array
import contextlib
import ctypes
import math
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_void_p
from types import ModuleType, SimpleNamespace
from typing import Any

CUDA = 2
TYPES = {  # the array module's code, and DLPack's
    "float32": ("f", 2),
    "float64": ("d", 2),
    "float16": ("H", 2),
    "bfloat16": ("H", 4),
    "uint8": ("B", 1),
    "int32": ("i", 0),
    "float8_e3m4": ("B", 7),
}
BORROW = ctypes.PYFUNCTYPE(c_int, ctypes.py_object, c_void_p)
CURRENT_STREAM = ctypes.PYFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
open_capsule = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class View(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_kind", c_int32),
        ("device", c_int32),
        ("rank", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_int64),
    )


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("unused", c_void_p * 2),
        ("flags", c_int64),
        ("view", View),
    )


class Exchange(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("unused", c_void_p * 4),
        ("borrow", BORROW),
        ("current_stream", CURRENT_STREAM),
    )


class Foreign:
    """Of a library that gridtune does not know."""

    def __init__(
        self,
        values: Sequence[float],
        dtype: str = "float32",
        device: int = 0,
        shape: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        first: int = 0,
    ) -> None:
        self.values: array.array[Any] = array.array(TYPES[dtype][0], values)
        self.shape = (len(values),) if shape is None else tuple(shape)
        self.itemsize, self.streams = self.values.itemsize, list[int]()
        self.flags = SimpleNamespace(c_contiguous=strides is None)
        self.strides = [stride * self.itemsize for stride in strides or ()]
        extents = c_int64 * len(self.shape)
        view = View(self.values.buffer_info()[0], CUDA, device, len(self.shape), TYPES[dtype][1])
        view.bits, view.lanes, view.offset = 8 * self.itemsize, 1, first * self.itemsize
        view.shape, view.strides = extents(*self.shape), extents(*strides) if strides else None
        self.held = Versioned((1, 0), view=view)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.held.view.device_kind, self.held.view.device

    def __dlpack__(self, stream: int, max_version: object = None) -> object:
        self.streams = [*self.streams[-9:], stream]
        if max_version:
            return new_capsule(ctypes.addressof(self.held), b"dltensor_versioned", None)
        return new_capsule(ctypes.addressof(self.held.view), b"dltensor", None)


class MockArray(Foreign):
    """Of the mock CuPy."""


def mock_cupy() -> Any:
    """Its attribute `stream` is the current one."""
    cupy: Any = ModuleType("cupy")
    cupy.ndarray, cupy.stream = MockArray, SimpleNamespace(ptr=0)
    cupy.empty = lambda shape, dtype: MockArray([99] * math.prod(shape), dtype, shape=shape)
    cupy.cuda = SimpleNamespace(
        get_current_stream=lambda _device: cupy.stream, Device=contextlib.nullcontext
    )
    return cupy


def borrow_mock(source: Foreign, view: int) -> int:
    ctypes.memmove(view, ctypes.addressof(source.held.view), ctypes.sizeof(View))
    return 0


def default_stream(_kind: int, _device: int, stream: Any) -> int:
    stream[0] = None
    return 0


EXCHANGE_NAME = b"dlpack_exchange_api"
EXCHANGE = Exchange(
    (1, 3), borrow=BORROW(borrow_mock), current_stream=CURRENT_STREAM(default_stream)
)


class Exchanged(Foreign):
    """Of a library that has DLPack's C functions."""

    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(EXCHANGE), EXCHANGE_NAME, None)


def disguise_torch() -> None:
    """Has a real PyTorch show its CPU tensors as on GPU 0, and allocate them as such."""
    torch: Any = sys.modules["torch"]
    real = Exchange.from_address(
        open_capsule(torch.Tensor.__dlpack_c_exchange_api__, EXCHANGE_NAME)
    )

    def borrow(tensor: object, view: int) -> int:
        try:
            real.borrow(tensor, view)
        except RuntimeError:
            return -1
        View.from_address(view).device_kind = CUDA
        return 0

    torch.disguise = Exchange(
        (1, 3), borrow=BORROW(borrow), current_stream=CURRENT_STREAM(default_stream)
    )
    address = ctypes.addressof(torch.disguise)
    torch.Tensor.__dlpack_c_exchange_api__ = new_capsule(address, EXCHANGE_NAME, None)
    torch._C._cuda_getDevice = lambda: 0
    torch._C._dynamo.guards._empty_strided_cuda = torch._C._dynamo.guards._empty_strided_cpu
