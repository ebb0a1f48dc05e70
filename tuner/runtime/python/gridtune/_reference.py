"""Compares a tuned kernel with a Python function, on the caller's own data."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

from ._like import Call, Json, dtype_of, passed_arguments

WIDER = {"int64": "int64", "uint64": "int64", "complex64": "complex64", "complex128": "complex128"}


def _library_of(array: Any) -> Any:
    """Whoever holds an array has imported its library."""
    for kind in type(array).__mro__:
        if (name := kind.__module__.partition(".")[0]) in ("torch", "cupy"):
            return sys.modules[name]
    return array.__array_namespace__()


def _copy(array: Any) -> Any:
    """A tensor keeps its strides, so that the same variant is launched."""
    if not hasattr(array, "new_empty_strided"):
        return array.copy(order="K")
    if 0 in array.stride():  # which copy_ would refuse
        return array.detach().clone()
    return array.new_empty_strided(array.shape, array.stride()).copy_(array.detach())


def _with_copies(call: Call, roles: tuple[str, ...]) -> dict[str, Any]:
    """The call's values, with copies for those roles. Two that were one array still are."""
    names = [a["name"] for a in call.script["arguments"] if a["role"] in roles]
    copies = {id(value): _copy(value) for name, value in call.values.items() if name in names}
    return {name: copies.get(id(value), value) for name, value in call.values.items()}


def _names(call: Call, *roles: str) -> list[str]:
    return [a["name"] for a in call.script["arguments"] if a["role"] in roles]


def expect(call: Call, reference: Callable[..., object]) -> dict[str, Any]:
    """What the reference gives, by the name of the argument."""
    if constants := _names(call, "constant"):
        raise TypeError(
            f"a reference cannot check a kernel with a constant, as '{constants[0]}' is"
        )
    values = _with_copies(call, ("input", "inout"))
    result = reference(*(values[name] for name in _names(call, "input", "inout", "scalar")))
    written = _names(call, "output", "inout")
    if result is None:
        result = {name: values[name] for name in _names(call, "inout")}
    elif not isinstance(result, Mapping):
        listed = result if isinstance(result, tuple | list) else [result]
        if len(listed) > len(written):
            raise TypeError(
                f"the reference returned {len(listed)} values, "
                f"but the kernel writes only {', '.join(written)}"
            )
        result = dict(zip(written, listed, strict=False))
    wanted = {name: value for name, value in result.items() if value is not None}
    if not wanted or not set(wanted) <= set(written):
        raise TypeError(
            f"the reference must return some of {', '.join(written)}, "
            f"not {', '.join(map(str, wanted)) or 'nothing'}"
        )
    return wanted


def _widened(value: Any, got: Any) -> Any:
    """In the library and on the GPU of `got`, in a type that has arithmetic and loses nothing."""
    library, dtype = _library_of(got), dtype_of(got)
    narrow = "float" in dtype and dtype != "float64"
    wide = getattr(library, WIDER.get(dtype, "float32" if narrow else "float64"))
    if library.__name__ == "torch":
        return library.as_tensor(value, dtype=wide, device=got.device).detach()
    return library.asarray(value, dtype=wide)


def _typical_magnitude(library: Any, magnitudes: Any) -> float:
    counted = magnitudes[library.isfinite(magnitudes) & (magnitudes > 0)]
    return math.exp(float(library.log(counted).mean())) if len(counted) else 0.0


def _compare(name: str, result: Any, wanted: Any, tolerance: Json) -> str | None:
    """By the tuner's own rule; see docs/scripts.md."""
    library, got, want = _library_of(result), _widened(result, result), _widened(wanted, result)
    shape = tuple(got.shape)
    extents = [n for n in shape if n != 1]
    if extents not in ([n for n in want.shape if n != 1], [math.prod(want.shape)]):
        return f"'{name}' has the shape {shape}, but the reference's has {tuple(want.shape)}"
    got, want = got.reshape(-1), want.reshape(-1)
    magnitudes, errors = abs(want), abs(got - want)
    floor = tolerance["abs"]
    if floor is None:
        floor = tolerance["rel"] * _typical_magnitude(library, magnitudes)

    def beyond(rel: float) -> Any:
        close = library.isfinite(want) & (errors <= floor + rel * magnitudes)
        return ~(close | (got == want) | (library.isnan(got) & library.isnan(want)))

    wrong = beyond(tolerance["rel"])
    if tolerance["step"] and int(wrong.sum()) <= len(wrong) // 32 + 2:
        wrong = beyond(tolerance["step"])
    if not (count := int(wrong.sum())):
        return None
    first = int((wrong * 1).argmax())
    index = [first // math.prod(shape[d + 1 :]) % n for d, n in enumerate(shape)]
    return (
        f"{count} of {len(wrong)} elements of '{name}' differ; "
        f"at {index} it has {got[first].item()}, and the reference {want[first].item()}"
    )


def find_mismatch(
    launch: Callable[..., Any], call: Call, wanted: dict[str, Any], tolerance: Json | None
) -> str | None:
    """Launches on copies of what the kernel writes, and describes the first result that differs."""
    values = _with_copies(call, ("output", "inout"))
    arguments = passed_arguments(call.script)
    size = call.size[:3] if call.size_is_given else None
    allocated = launch(*(values.get(argument["name"]) for argument in arguments), size=size)
    missing = [name for name in _names(call, "output") if name not in values]
    values |= zip(missing, allocated if len(missing) > 1 else [allocated], strict=False)
    for argument in arguments:
        name, allowed = argument["name"], tolerance or argument["tolerance"]
        if name in wanted and (mismatch := _compare(name, values[name], wanted[name], allowed)):
            return mismatch
    return None
