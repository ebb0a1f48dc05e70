"""include/gridtune.h, in ctypes."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any, ClassVar

Size = int | Sequence[int]
Dims = c_int64 * 3
AllDims = c_int64 * 6


class Error(RuntimeError):
    """A call into libgridtune failed."""


class NotFoundError(Error):
    """There is no such database, kernel, device or timing mode."""


class InvalidArgumentError(Error, ValueError):
    """The call does not fit the kernel."""


class NoGpuError(Error):
    """There is no driver, or it sees no GPU."""


class UnverifiedError(Error):
    """The kernel is not known to be right for this call."""


ERRORS = {1: NotFoundError, 2: InvalidArgumentError, 3: NoGpuError, 6: UnverifiedError}


class Sized(ctypes.Structure):
    """Each struct begins with its own size."""

    _fields_: ClassVar[Sequence[Any]] = (("struct_size", c_size_t),)

    def __init__(self, **fields: object) -> None:
        super().__init__(ctypes.sizeof(self), **fields)


class Options(Sized):
    _fields_ = (
        ("device", c_char_p),
        ("warm", c_int),
        ("chained", c_int),
        ("arch", c_int),
        ("sm_count", c_int),
        ("memory_bytes", c_int64),
        ("l2_bytes", c_int64),
        ("peak_gbps", c_double),
        ("types", c_char_p),
        ("objective", c_char_p),
        ("definition", c_char_p),
    )


class Answer(Sized):
    _fields_ = (
        ("match", c_int),
        ("size_match", c_int),
        ("verified", c_int),
        ("replayed", c_int),
        ("source_device", c_char_p),
        ("config", c_char_p),
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("shared", c_uint),
        ("tuned_size", Dims),
        ("time_us", c_double),
        ("loss", c_double),
    )


class LaunchOptions(Sized):
    _fields_ = (
        ("size", Dims),
        ("stream", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
        ("more_size", Dims),
    )


class Argument(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("role", c_char_p),
        ("type", c_char_p),
        ("count", c_int64),
        ("gives_size", c_int),
    )


class Type(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_char_p),
        ("kind", c_char_p),
        ("bytes", c_size_t),
    )


class Extents(Sized):
    _fields_ = (
        ("counted", c_int),
        ("lanes", c_int),
        ("rank", c_size_t),
        ("dims", c_int64 * 6),
        ("halo", c_int64 * 6),
        ("folds", c_int),
    )


class Array(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_char_p),
        ("rank", c_size_t),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    )


class Axis(ctypes.Structure):
    _fields_ = (("operation", c_int), ("argument", c_int), ("value", c_int64))


STATUS = "gt_status"
FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, then the parameters
    "gt_last_error": (c_char_p,),
    "gt_version": (c_char_p,),
    "gt_match_name": (c_char_p, c_int),
    "gt_open": (STATUS, c_char_p, POINTER(c_void_p)),
    "gt_close": (None, c_void_p),
    "gt_query_nd": (
        STATUS,
        c_void_p,
        c_char_p,
        POINTER(c_int64),
        c_size_t,
        POINTER(Options),
        POINTER(Answer),
        AllDims,
    ),
    "gt_load": (STATUS, c_void_p, c_char_p, POINTER(Options), POINTER(c_void_p)),
    "gt_unload": (None, c_void_p),
    "gt_launch_arrays": (STATUS, c_void_p, POINTER(Array), c_size_t, POINTER(LaunchOptions)),
    "gt_kernel_rank": (c_size_t, c_void_p),
    "gt_workspace_bytes": (c_size_t, c_void_p),
    "gt_kernel_query_nd": (STATUS, c_void_p, POINTER(c_int64), c_size_t, POINTER(Answer), AllDims),
    "gt_kernel_kind": (c_char_p, c_void_p),
    "gt_kernel_definition": (c_char_p, c_void_p),
    "gt_kernel_lineage": (c_char_p, c_void_p),
    "gt_kernel_device": (c_int, c_void_p),
    "gt_set_constant": (STATUS, c_void_p, c_char_p, c_char_p, c_size_t),
    "gt_argument_count": (c_size_t, c_void_p),
    "gt_argument_info": (STATUS, c_void_p, c_size_t, Dims, POINTER(Argument)),
    "gt_type_info": (STATUS, c_char_p, POINTER(Type)),
    "gt_argument_extents": (STATUS, c_void_p, c_size_t, POINTER(Extents)),
    "gt_output_axes": (STATUS, c_void_p, c_void_p, c_size_t, c_size_t, c_void_p, c_void_p),
    "gt_db_path": (c_char_p, c_void_p),
}


def raise_on_failure(status: int) -> None:
    if status:
        raise ERRORS.get(status, Error)(library().gt_last_error().decode(errors="replace"))


@functools.cache
def library() -> ctypes.CDLL:
    """Loads libgridtune. Its functions that return a status raise instead."""
    bundled = Path(__file__).with_name("libgridtune.so")
    default = str(bundled) if bundled.exists() else "libgridtune.so.0"
    try:
        loaded = ctypes.CDLL(os.environ.get("GRIDTUNE_LIBRARY") or default)
    except OSError as error:
        raise Error(f"{error}; set GRIDTUNE_LIBRARY to the path of libgridtune.so") from None
    for name, (result, *parameters) in FUNCTIONS.items():
        function = getattr(loaded, name, None)
        if function is None:
            raise Error(f"{loaded._name} lacks {name}, so it is older than this package")
        function.restype = raise_on_failure if result is STATUS else result
        function.argtypes = parameters
    return loaded


def text(value: str | os.PathLike[str]) -> bytes:
    """C would stop reading at a NUL, and take the rest for the whole."""
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"{value!r} holds a NUL")
    return encoded


def size_numbers(size: Size, most: int) -> tuple[int, ...]:
    """Checks the range here, because ctypes would wrap a large number around."""
    given = tuple(map(operator.index, size if isinstance(size, Sequence) else (size,)))
    if not 1 <= len(given) <= most or not all(0 <= n < 2**63 for n in given):
        raise InvalidArgumentError(f"a size is 1 to {most} numbers from 0 to 2^48, not {size!r}")
    return given


def dims(size: Size, most: int = 3) -> ctypes.Array[c_int64]:
    """At least three."""
    given = size_numbers(size, most)
    given += (1,) * (3 - len(given))
    return (c_int64 * len(given))(*given)
