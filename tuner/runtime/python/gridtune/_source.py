"""Where a kernel comes from, as plain values from which it can be loaded again."""

from __future__ import annotations

import os
import pathlib
import weakref
from collections.abc import Mapping
from ctypes import c_void_p
from typing import NamedTuple

from . import _native
from ._native import library

Path = str | os.PathLike[str] | None
Device = str | int | None
Types = str | Mapping[str, str] | None


def types_text(types: Types) -> str | None:
    if isinstance(types, Mapping):
        return ",".join(f"{name}={element}" for name, element in types.items())
    if not isinstance(types, str | None):
        raise TypeError(f"types must be like 'T=f16' or {{'T': 'f16'}}, not {types!r}")
    return types


class Connection:
    """A gt_db. Each call holds it, so it closes only when no thread uses it any more."""

    def __init__(self, path: Path) -> None:
        self._as_parameter_ = c_void_p()
        library().gt_open(None if path is None else _native.text(path), self._as_parameter_)
        # At exit a daemon thread may still be inside a query.
        weakref.finalize(self, library().gt_close, self._as_parameter_).atexit = False
        self.path = str(pathlib.Path(os.fsdecode(library().gt_db_path(self))).absolute())


class Source(NamedTuple):
    """A database's absolute path, a kernel's name, and the options of gt_load."""

    db: str
    name: str
    device: Device
    warm: bool
    chained: bool
    types: str | None
    objective: str | None
    definition: str | None

    def options(self) -> _native.Options:
        return _native.Options(
            device=None if self.device is None else _native.text(str(self.device)),
            warm=self.warm,
            chained=self.chained,
            types=_native.text(self.types) if self.types else None,
            objective=_native.text(self.objective) if self.objective else None,
            definition=None if self.definition is None else _native.text(self.definition),
        )

    def load(self, connection: Connection | None = None) -> c_void_p:
        kernel, name = c_void_p(), _native.text(self.name)
        library().gt_load(connection or Connection(self.db), name, self.options(), kernel)
        return kernel

    def load_types(self, types: str) -> c_void_p:
        return self._replace(types=types).load()
