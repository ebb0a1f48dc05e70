"""Finds the C extension, and ties it to libgridtune. Queries do without it."""

from __future__ import annotations

import ctypes
import functools
import importlib
import importlib.util
import os
import threading
from pathlib import Path
from typing import Any

from ._frameworks import Frameworks
from ._native import Error, InvalidArgumentError, library, raise_on_failure

NAME = f"{__package__}._call"
LOCK = threading.Lock()


def find() -> Any:
    """The one that make built with $GRIDTUNE_LIBRARY, else the package's own."""
    chosen = os.environ.get("GRIDTUNE_LIBRARY", "")
    built = Path(chosen).parent.absolute() / "python" / "_call.abi3.so"
    spec = importlib.util.spec_from_file_location(NAME, built)
    try:
        if "/" in chosen and built.is_file() and spec and spec.loader:
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
        return importlib.import_module(NAME)
    except ImportError as error:
        raise Error(f"{error}; in a checkout, `make python` builds that extension") from None


def address_of(name: str) -> int | None:
    return ctypes.cast(library()[name], ctypes.c_void_p).value


@functools.cache
def bound() -> Any:
    module = find()
    module.bind(address_of, InvalidArgumentError, raise_on_failure, Frameworks())
    return module


def extension() -> Any:
    """The module that _call.pyi describes."""
    with LOCK:
        return bound()
