"""A database of results, and the two calls that need no handle to one."""

from __future__ import annotations

import os
import weakref
from collections.abc import Mapping
from ctypes import c_void_p

from . import _native
from ._answer import Answer, from_native
from ._kernel import Kernel
from ._native import InvalidArgumentError, Size, library

Path = str | os.PathLike[str] | None
Device = str | int | None
Types = str | Mapping[str, str] | None


def _options(device: Device, warm: bool, chained: bool, types: Types) -> _native.Options:
    if isinstance(types, Mapping):
        types = ",".join(f"{name}={element}" for name, element in types.items())
    elif not isinstance(types, str | None):
        raise TypeError(f"types must be like 'T=f16' or {{'T': 'f16'}}, not {types!r}")
    return _native.Options(
        device=None if device is None else _native.text(str(device)),
        warm=warm,
        chained=chained,
        types=_native.text(types) if types else None,
    )


class Database:
    """It remembers what it has read, so open another to see results that were stored since.

    With no path it is $GRIDTUNE_DB, else the file that the gridtune command uses.
    """

    def __init__(self, path: Path = None) -> None:
        self._pointer = c_void_p()
        library().gt_open(None if path is None else _native.text(path), self._pointer)
        self._finalizer = weakref.finalize(self, library().gt_close, self._pointer)

    @property
    def _handle(self) -> c_void_p:
        if not self._finalizer.alive:
            raise InvalidArgumentError("the database is closed")
        return self._pointer

    def query(
        self,
        name: str,
        size: Size,
        *,
        device: Device = None,
        warm: bool = False,
        chained: bool = False,
        types: Types = None,
    ) -> Answer:
        """Needs no GPU. `device` is part of a name in the database, or the index of a GPU here.

        `types` picks a signature, as in "T=f16" or {"T": "f16"}; by default the one tuned last.
        """
        answer, options = _native.Answer(), _options(device, warm, chained, types)
        library().gt_query_3d(self._handle, _native.text(name), _native.dims(size), options, answer)
        return from_native(answer)

    def load(
        self,
        name: str,
        *,
        device: Device = None,
        warm: bool = False,
        chained: bool = False,
        types: Types = None,
    ) -> Kernel:
        """Loads a kernel onto the current GPU, or onto the one whose index is `device`."""
        kernel, options = c_void_p(), _options(device, warm, chained, types)
        library().gt_load(self._handle, _native.text(name), options, kernel)
        return Kernel(name, kernel)

    def close(self) -> None:
        """The kernels that it loaded stay usable."""
        self._finalizer()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def query(
    name: str,
    size: Size,
    *,
    db: Path = None,
    device: Device = None,
    warm: bool = False,
    chained: bool = False,
    types: Types = None,
) -> Answer:
    """Opens the database for one Database.query."""
    with Database(db) as database:
        return database.query(name, size, device=device, warm=warm, chained=chained, types=types)


def load(
    name: str,
    *,
    db: Path = None,
    device: Device = None,
    warm: bool = False,
    chained: bool = False,
    types: Types = None,
) -> Kernel:
    """Opens the database for one Database.load."""
    with Database(db) as database:
        return database.load(name, device=device, warm=warm, chained=chained, types=types)
