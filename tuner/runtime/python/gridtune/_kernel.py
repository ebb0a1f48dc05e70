"""A loaded kernel: checks what it is given, and launches."""

from __future__ import annotations

import ctypes
from collections.abc import Collection
from ctypes import c_int64, c_void_p
from typing import Any, NamedTuple

from . import _native
from ._answer import Answer, from_native
from ._native import InvalidArgumentError, Size, library
from ._values import SCALAR_BYTES, Array, as_array, as_scalar, element_type


class Argument(NamedTuple):
    """One of the script's arguments."""

    name: str
    role: str
    type: str


class Kernel:
    """Comes from load().

    Only close() unloads it: the garbage collector cannot know that a launch or a graph needs it.
    """

    def __init__(self, name: str, pointer: c_void_p) -> None:
        self._pointer: c_void_p | None = pointer
        self._last_counts: tuple[list[int], list[int]] = ([], [])
        self.name = name
        self.kind: str = library().gt_kernel_kind(pointer).decode()
        self.device: int = library().gt_kernel_device(pointer)
        self.workspace_bytes: int = library().gt_workspace_bytes(pointer)
        self.rank: int = library().gt_kernel_rank(pointer)
        described = self._describe(_native.dims(1))
        self.arguments = tuple(
            Argument(a.name.decode(), a.role.decode(), a.type.decode()) for a in described
        )
        self._size_giver = next((i for i, a in enumerate(described) if a.gives_size), None)

    def __call__(
        self,
        *values: object,
        size: Size | None = None,
        stream: int | None = None,
        workspace: object = None,
    ) -> None:
        """Launches with the script's arguments, in order, and does not wait.

        `size` is by default what the arrays tell, and `stream` their library's current stream.
        """
        if len(values) != len(self.arguments):
            names = ", ".join(argument.name for argument in self.arguments)
            raise TypeError(f"'{self.name}' takes ({names}), but got {len(values)} arguments")
        arrays: dict[int, Array] = {}
        packed = b""
        for i, (argument, value) in enumerate(zip(self.arguments, values, strict=True)):
            if argument.role == "scalar":
                packed += as_scalar(argument.name, value, argument.type).ljust(SCALAR_BYTES, b"\0")
            else:
                arrays[i] = self._typed_array(argument, value)
                packed += arrays[i].address.to_bytes(SCALAR_BYTES, "little")
        options = _native.LaunchOptions(
            size=self._checked_size(arrays, size) if not self.rank else self._spare_size(size),
            stream=self._current_stream(arrays.values()) if stream is None else stream,
        )
        if workspace is not None:
            scratch = as_array("workspace", workspace, self.device)
            options.workspace, options.workspace_bytes = scratch.address, scratch.nbytes
        slots = ctypes.create_string_buffer(packed, len(packed))
        first = ctypes.addressof(slots)
        addresses = (c_void_p * len(values))(*range(first, first + len(packed), SCALAR_BYTES))
        if self.rank:
            shaped = (_native.Array * len(values))(*(_native.Array(at) for at in addresses))
            for i, array in arrays.items():
                shape, strides = array.layout()
                extents = c_int64 * len(shape)
                shaped[i].data, shaped[i].rank = array.address, len(shape)
                shaped[i].shape, shaped[i].strides = extents(*shape), extents(*strides)
            library().gt_launch_arrays(self._handle, shaped, len(values), options)
        else:
            library().gt_launch_ex(self._handle, options, addresses)

    def query(self, size: Size) -> Answer:
        """What a launch would choose for aligned arrays."""
        answer = _native.Answer()
        library().gt_kernel_query(self._handle, _native.dims(size), answer)
        return from_native(answer)

    def set_constant(self, name: str, data: Any) -> None:
        """Copies a host buffer, such as a NumPy array, to a constant() of the script."""
        raw = memoryview(data).tobytes()
        library().gt_set_constant(self._handle, _native.text(name), raw, len(raw))

    def close(self) -> None:
        """Its launches must have ended, and no graph that holds one may run again."""
        pointer, self._pointer = self._pointer, None
        library().gt_unload(pointer)

    @property
    def _handle(self) -> c_void_p:
        if self._pointer is None:
            raise InvalidArgumentError(f"the kernel '{self.name}' is closed")
        return self._pointer

    def _describe(self, size: ctypes.Array[c_int64]) -> list[_native.Argument]:
        described = [_native.Argument() for _ in range(library().gt_argument_count(self._handle))]
        for position, argument in enumerate(described):
            library().gt_argument_info(self._handle, position, size, argument)
        return described

    def _counts(self, size: ctypes.Array[c_int64]) -> list[int]:
        """Each argument's length, or -1 if it is not known. Most calls repeat the last size."""
        last = self._last_counts
        if last[0] != size[:]:
            last = self._last_counts = (size[:], [a.count for a in self._describe(size)])
        return last[1]

    def _typed_array(self, argument: Argument, value: object) -> Array:
        array = as_array(argument.name, value, self.device, strided=self.rank > 0)
        dtype = element_type(argument.type).dtype
        if array.dtype != dtype:
            raise TypeError(f"'{argument.name}' must hold {dtype}, not {array.dtype}")
        return array

    @staticmethod
    def _spare_size(size: Size | None) -> ctypes.Array[c_int64]:
        """For the dims that no array spans."""
        return _native.dims((0, 0, 0) if size is None else size)

    def _implied_size(self, arrays: dict[int, Array]) -> int:
        if self._size_giver is None:
            raise TypeError(f"no array of '{self.name}' tells its size, so a launch needs size=")
        return arrays[self._size_giver].length

    def _checked_size(self, arrays: dict[int, Array], size: Size | None) -> ctypes.Array[c_int64]:
        """With a size the arrays may be longer than is needed. Without one they must agree."""
        dims = _native.dims(self._implied_size(arrays) if size is None else size)
        counts = self._counts(dims)
        for i, array in arrays.items():
            if array.length < counts[i] or (size is None and array.length != counts[i]):
                name = self.arguments[i].name
                raise InvalidArgumentError(f"'{name}' has {array.length} elements, not {counts[i]}")
        return dims

    def _current_stream(self, arrays: Collection[Array]) -> int:
        streams = {find(self.device) for find in {array.current_stream for array in arrays}}
        if len(streams) > 1:
            raise InvalidArgumentError("PyTorch and CuPy are on different streams; give stream=")
        return streams.pop()
