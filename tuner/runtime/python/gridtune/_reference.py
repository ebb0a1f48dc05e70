"""Compares a tuned kernel with a Python function, on the caller's own data."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ._like import Call, Json, dtype_of, passed_arguments

WIDER = {"int64": "int64", "uint64": "int64", "complex64": "complex64", "complex128": "complex128"}
SATURATES_AT = {"float8_e4m3fn": 448.0, "float8_e5m2": 57344.0}
FLOAT32_NOISE = 5e-5  # relative, as in the default tolerance of f32


class Verdict(NamedTuple):
    """Of one array that one call wrote."""

    name: str
    mismatch: str | None
    has_finite: bool  # the reference has a finite value
    tells: bool  # neither zeros, nor an inout's contents from before, would have passed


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


def _detached(value: Any) -> Any:
    return value.detach() if hasattr(value, "detach") else value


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
    counted = magnitudes[magnitudes > 0]
    return math.exp(float(library.log(counted).mean())) if len(counted) else 0.0


def _stored(values: Any, result: Any) -> Any:
    """Widened values, as a kernel would round them to the type of `result`."""
    library, dtype = _library_of(result), dtype_of(result)
    if dtype == "bool":
        return _widened(values != 0, result)
    if "int" in dtype:
        return values if "int" in dtype_of(values) else library.trunc(values)
    if limit := SATURATES_AT.get(dtype):
        values = library.clip(values, -limit, limit)
    cast = values.to if library.__name__ == "torch" else values.astype
    return _widened(cast(result.dtype), result)


class Expectation:
    """The values that pass for a reference's, by the tuner's own rule; see docs/scripts.md."""

    def __init__(self, exact: Any, result: Any, tolerance: Json) -> None:
        library, dtype = _library_of(result), dtype_of(result)
        self._library, self.want = library, _stored(exact, result)
        self.finite = library.isfinite(self.want)
        magnitudes, floor = library.where(self.finite, abs(self.want), 0), tolerance["abs"]
        if floor is None:
            floor = tolerance["rel"] * _typical_magnitude(library, magnitudes)
        self._slack = floor + tolerance["rel"] * magnitudes
        # A value so near a rounding boundary that the allowed error crosses it may go either way.
        self._range = None
        if "float" in dtype:
            self._range = [_stored(exact + side * self._slack, result) for side in (-1, 1)]
        elif "int" in dtype and "float" in dtype_of(exact):
            noise = FLOAT32_NOISE * magnitudes.clip(1, 1e4) * (exact != self.want)
            reach = self._slack + (noise if tolerance["abs"] is None else 0)
            self._range = [_stored(exact + side * reach, result) for side in (-1, 1)]

    def refuses(self, got: Any) -> Any:
        library, want = self._library, self.want
        close = abs(got - want) <= self._slack
        if self._range:
            close = close | ((self._range[0] <= got) & (got <= self._range[1]))
        same = (got == want) | (library.isnan(got) & library.isnan(want))
        return ~((self.finite & close) | same)


def _judge(name: str, result: Any, before: Any, wanted: Any, tolerance: Json) -> Verdict:
    """`before` is what an inout held, and otherwise None."""
    got, exact = _widened(result, result), _widened(wanted, result)
    shape = tuple(got.shape)
    extents = [n for n in shape if n != 1]
    if extents not in ([n for n in exact.shape if n != 1], [math.prod(exact.shape)]):
        mismatch = f"'{name}' has the shape {shape}, but the reference's has {tuple(exact.shape)}"
        return Verdict(name, mismatch, has_finite=True, tells=True)
    got, expected = got.reshape(-1), Expectation(exact.reshape(-1), result, tolerance)
    idle = [_library_of(result).zeros_like(got)]
    idle += [] if before is None else [_widened(before, result).reshape(-1)]
    tells = all(bool((expected.refuses(values) & expected.finite).any()) for values in idle)
    verdict = Verdict(name, None, bool(expected.finite.any()), tells)
    wrong = expected.refuses(got)
    if not (count := int(wrong.sum())):
        return verdict
    first = int((wrong * 1).argmax())
    index = [first // math.prod(shape[d + 1 :]) % n for d, n in enumerate(shape)]
    return verdict._replace(
        mismatch=f"{count} of {len(wrong)} elements of '{name}' differ; "
        f"at {index} it has {got[first].item()}, and the reference {expected.want[first].item()}"
    )


def judge_call(
    launch: Callable[..., Any], call: Call, wanted: dict[str, Any], tolerance: Json | None
) -> list[Verdict]:
    """Launches on copies of what the kernel writes. Comparing waits for the launch."""
    values = _with_copies(call, ("output", "inout"))
    arguments = passed_arguments(call.script)
    given = [values.get(argument["name"]) for argument in arguments]
    allocated = launch(*map(_detached, given), size=call.size if call.size_is_given else None)
    missing = [name for name in _names(call, "output") if name not in values]
    values |= zip(missing, allocated if len(missing) > 1 else [allocated], strict=False)
    before = {name: call.values[name] for name in _names(call, "inout")}
    return [
        _judge(name, values[name], before.get(name), wanted[name], tolerance or a["tolerance"])
        for a in arguments
        if (name := a["name"]) in wanted
    ]


def find_blindness(call: Call, verdicts: list[Verdict]) -> str | None:
    """Why the calls of one signature, of which `call` is one, could not expose a wrong kernel."""
    for name in dict.fromkeys(verdict.name for verdict in verdicts):
        if not any(verdict.has_finite for verdict in verdicts if verdict.name == name):
            return f"it gives no finite value for '{name}'"
    if _names(call, "input", "inout") and not any(verdict.tells for verdict in verdicts):
        unchanged = " or changes nothing" if _names(call, "inout") else ""
        return f"within the tolerance, it gives only zeros{unchanged}"
    return None
