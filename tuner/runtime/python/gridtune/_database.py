"""A database of results, and the two calls that need no handle to one."""

from __future__ import annotations

import os
import pathlib
import weakref
from collections.abc import Mapping
from ctypes import c_void_p

from . import _native
from ._answer import Answer, ask
from ._extension import extension
from ._kernel import Kernel
from ._native import InvalidArgumentError, Size, library

Path = str | os.PathLike[str] | None
Device = str | int | None
Types = str | Mapping[str, str] | None


def _options(
    device: Device, warm: bool, chained: bool, types: Types, objective: str | None
) -> _native.Options:
    if isinstance(types, Mapping):
        types = ",".join(f"{name}={element}" for name, element in types.items())
    elif not isinstance(types, str | None):
        raise TypeError(f"types must be like 'T=f16' or {{'T': 'f16'}}, not {types!r}")
    return _native.Options(
        device=None if device is None else _native.text(str(device)),
        warm=warm,
        chained=chained,
        types=_native.text(types) if types else None,
        objective=_native.text(objective) if objective else None,
    )


class Connection:
    """A gt_db. Each call holds it, so it closes only when no thread uses it any more."""

    def __init__(self, path: Path) -> None:
        self._as_parameter_ = c_void_p()
        library().gt_open(None if path is None else _native.text(path), self._as_parameter_)
        # At exit a daemon thread may still be inside a query.
        weakref.finalize(self, library().gt_close, self._as_parameter_).atexit = False
        self.path = pathlib.Path(os.fsdecode(library().gt_db_path(self))).absolute()

    def load(self, name: str, options: _native.Options) -> c_void_p:
        kernel = c_void_p()
        library().gt_load(self, _native.text(name), options, kernel)
        return kernel


class Database:
    """It remembers what it has read, so open another to see results that were stored since.

    With no path it is $GRIDTUNE_DB, else the file that the gridtune command uses.
    """

    def __init__(self, path: Path = None) -> None:
        self._connection: Connection | None = Connection(path)

    @property
    def _handle(self) -> Connection:
        connection = self._connection
        if connection is None:
            raise InvalidArgumentError("the database is closed")
        return connection

    def query(
        self,
        name: str,
        size: Size,
        *,
        device: Device = None,
        warm: bool = False,
        chained: bool = False,
        types: Types = None,
        objective: str | None = None,
    ) -> Answer:
        """Needs no GPU. `device` is part of a name in the database, or the index of a GPU here.

        `types` picks a signature, as in "T=f16" or {"T": "f16"}; by default the one tuned last.
        `objective` is "time", "energy" or "function"; by default time, if that has results.
        """
        options = _options(device, warm, chained, types, objective)
        connection = self._handle  # which owns the answer's strings

        def query_nd(dims: object, rank: int, *results: object) -> None:
            library().gt_query_nd(connection, _native.text(name), dims, rank, options, *results)

        return ask(query_nd, size)

    def load(
        self,
        name: str,
        *,
        device: Device = None,
        warm: bool = False,
        chained: bool = False,
        types: Types = None,
        objective: str | None = None,
    ) -> Kernel:
        """Loads a kernel onto the current GPU, or onto the one whose index is `device`.

        Without `types` a call picks the signature by its arrays' dtypes.
        """
        options, path = _options(device, warm, chained, types, objective), self._handle.path
        extension()  # if that is missing, nothing is left loaded
        first = self._handle.load(name, options)
        gpu = library().gt_kernel_device(first) if device is None else device

        def load_other(wanted: str) -> c_void_p:
            return Connection(path).load(name, _options(gpu, warm, chained, wanted, objective))

        return Kernel(name, first, None if types else load_other)

    def close(self) -> None:
        """The kernels that it loaded stay usable."""
        self._connection = None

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
    objective: str | None = None,
) -> Answer:
    """Opens the database for one Database.query."""
    with Database(db) as database:
        return database.query(
            name, size, device=device, warm=warm, chained=chained, types=types, objective=objective
        )


def load(
    name: str,
    *,
    db: Path = None,
    device: Device = None,
    warm: bool = False,
    chained: bool = False,
    types: Types = None,
    objective: str | None = None,
) -> Kernel:
    """Opens the database for one Database.load."""
    with Database(db) as database:
        return database.load(
            name, device=device, warm=warm, chained=chained, types=types, objective=objective
        )
