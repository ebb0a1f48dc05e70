"""A loaded kernel. The extension checks what a call gives it, and launches."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from ctypes import c_void_p
from typing import Any

from . import _native
from ._answer import Answer, ask
from ._extension import extension
from ._native import Size, library
from ._signatures import Argument, Signatures
from ._source import Connection, Source

__all__ = ["Argument", "Kernel"]


class Kernel:
    """Comes from load().

    Only close() unloads it: the garbage collector cannot know that a launch or a graph needs it.
    """

    def __init__(self, source: Source, connection: Connection | None = None) -> None:
        self._launch: Callable[..., Any] = extension().launch
        pointer = source.load(connection)
        self.definition: str = library().gt_kernel_definition(pointer).decode()
        self.lineage: str = library().gt_kernel_lineage(pointer).decode()
        gpu = library().gt_kernel_device(pointer) if source.device is None else source.device
        self._source = source._replace(device=gpu, definition=self.definition)
        loader = None if source.types else self._source.load_types
        self._signatures = Signatures(source.name, pointer, loader)
        first = self._signatures.first
        self._first = first.capsule
        self._asked_device = source.device
        self._constants: dict[str, bytes] = {}
        self.name = source.name
        self.kind: str = library().gt_kernel_kind(pointer).decode()
        self.workspace_bytes: int = library().gt_workspace_bytes(pointer)
        self.device, self.rank, self.arguments = first.device, first.rank, first.arguments

    def __call__(
        self,
        *values: object,
        size: Size | None = None,
        stream: int | None = None,
        workspace: object = None,
    ) -> Any:
        """Launches with the script's arguments, in order.

        Outputs that are left out or None are allocated, and returned: one as it is, and several as
        a tuple. `size` is by default what the arrays tell, and `stream` their library's current
        stream. It waits for the launch only if some array's library has none, as with JAX.
        """
        if size is not None:
            size = _native.size_numbers(size, 6)
        if stream is not None and type(stream) is not int:
            stream = _native.LaunchOptions(stream=stream).stream or 0
        return self._launch(self._first, self._signatures, values, size, stream, workspace)

    def query(self, size: Size) -> Answer:
        """What a launch would choose for aligned arrays of the types in `arguments`."""
        return ask(functools.partial(library().gt_kernel_query_nd, self._handle), size)

    def set_constant(self, name: str, data: Any) -> None:
        """Copies a host buffer, such as a NumPy array, to a constant() of the script.

        Bytes suit only one type, so from then on it takes only the types in `arguments`.
        """
        raw = memoryview(data).tobytes()
        library().gt_set_constant(self._handle, _native.text(name), raw, len(raw))
        self._constants[name] = raw
        self._signatures.keep_to_first()

    def close(self) -> None:
        """Its launches must have ended, and no graph that holds one may run again."""
        self._signatures.close()

    def __copy__(self) -> Kernel:
        return self

    def __deepcopy__(self, _memo: object) -> Kernel:
        """A copy shares the loaded code, unless that holds constants which either may change."""
        if not self._constants:
            return self
        twin: Kernel = type(self).__new__(type(self))
        twin.__setstate__(self.__getstate__() | {"_source": self._source})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """It names the definition, which another process loads on its own current GPU."""
        self._signatures.check_open()
        loaded = ("_launch", "_signatures", "_first")
        state = {key: value for key, value in vars(self).items() if key not in loaded}
        return state | {"_source": self._source._replace(device=self._asked_device)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """On a machine without that file, the default database may have the definition."""
        source = state["_source"]
        vars(self).update(state)
        if not os.path.exists(source.db):
            source = source._replace(db=Connection(None).path)
        Kernel.__init__(self, source)
        for name, raw in state["_constants"].items():
            self.set_constant(name, raw)

    @property
    def _handle(self) -> c_void_p:
        self._signatures.check_open()
        return self._signatures.first.pointer
