"""Has torch.compile compile again when a Python value that a backward reads has changed.

Dynamo does that for the code that it reads itself, but it never looks into an operator's backward.
"""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Iterable
from enum import Enum
from numbers import Number
from types import CellType, CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

LIBRARIES = {"torch", "numpy", __package__, *sys.stdlib_module_names}
PLAIN = (type(None), float, int, str, bytes, Enum, Number)


@functools.cache
def names_in(code: CodeType) -> frozenset[str]:
    inner = (names_in(value) for value in code.co_consts if isinstance(value, CodeType))
    return frozenset(code.co_names).union(*inner)


def is_library(module: object) -> bool:
    return str(module).partition(".")[0] in LIBRARIES


def parts(value: Any, names: dict[str, None]) -> Iterable[object]:
    """What code that knows only `names` reaches from it in one step. A function adds its own."""
    if isinstance(value, FunctionType):
        if is_library(value.__globals__.get("__name__")):
            return [getattr(value, "__wrapped__", None)]
        own = sorted(names_in(value.__code__))
        names.update(dict.fromkeys(own))
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != CellType()]
        return [*map(value.__globals__.get, own), *cells, value.__defaults__, value.__kwdefaults__]
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, ModuleType) and is_library(value.__name__):
        return ()
    if isinstance(value, property | staticmethod | classmethod):
        return [value.fget if isinstance(value, property) else value.__func__]
    kinds = (value if isinstance(value, type) else type(value)).__mro__
    spaces: list[Any] = [vars(kind) for kind in kinds if not is_library(kind.__module__)]
    spaces.append(getattr(value, "__dict__", {}))
    named = [(name, space[name]) for space in spaces for name in names if name in space]
    return [getattr(value, n, None) if isinstance(v, MemberDescriptorType) else v for n, v in named]


class Watch:
    """A guard compares `state` with what it was when the code was compiled."""

    def __init__(self, function: object) -> None:
        self.function, self.names = function, dict.fromkeys(["__call__"])

    @property
    def state(self) -> str:
        """The plain values that the function can reach, and the functions and operators."""
        known, seen = len(self.names), dict[int, object]()  # held, so that no id is used twice
        waiting, found = [self.function], list[object]()
        while waiting:
            value = waiting.pop()
            if isinstance(value, PLAIN) or type(value) is sys.modules["torch"].dtype:
                found.append(value)
            elif id(value) not in seen:
                seen[id(value)] = value
                if callable(value):
                    found.append(id(value.__code__ if isinstance(value, FunctionType) else value))
                waiting += parts(value, self.names)
        # A helper may read what was passed over before its names were known.
        return repr(found) if len(self.names) == known else self.state


WATCHES: dict[str, Watch] = {}  # by the operator's name


def guard(name: str, function: object) -> None:
    """For the frame that Dynamo is compiling."""
    guards, sources, frames = (
        importlib.import_module(f"torch._dynamo.{module}")
        for module in ("guards", "source", "symbolic_convert")
    )
    WATCHES.setdefault(name, Watch(function))
    here = frames.InstructionTranslator.current_tx().import_source(__name__)
    watch = sources.DictGetItemSource(sources.AttrSource(here, "WATCHES"), name)
    source = sources.AttrSource(watch, "state")
    guards.install_guard(source.make_guard(guards.GuardBuilder.EQUALS_MATCH))
