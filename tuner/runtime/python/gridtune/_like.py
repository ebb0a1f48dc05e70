"""Reads the calls of `like=` against a script's arguments, as `gridtune describe` gives them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ._fold import leading_rank, merged_stride
from ._native import InvalidArgumentError

Json = dict[str, Any]


class Call(NamedTuple):
    script: Json  # of the call's signature
    values: dict[str, Any]  # by name, less the outputs that are left out
    size: list[int]
    strides: list[list[int] | None]
    size_is_given: bool

    def record(self) -> Json:
        """A line for `gridtune run --recorded`."""
        named = {key: self.script[key] for key in ("kernel", "signature")}
        return named | {"size": self.size, "strides": self.strides}


def passed_arguments(script: Json) -> list[Json]:
    return [argument for argument in script["arguments"] if argument["role"] != "constant"]


def dtype_of(array: Any) -> str:
    return str(getattr(array.dtype, "name", array.dtype)).removeprefix("torch.")


def gpu_of(array: Any) -> int | None:
    """The index of the GPU that holds it. A tensor on the host still tells a layout."""
    device = getattr(array, "device", None)
    if getattr(device, "type", None) == "cuda":
        return int(array.device.index)
    return getattr(device, "id", None)


def _strides_of(name: str, array: Any) -> list[int]:
    """In elements. A JAX array has none, and is dense."""
    if hasattr(array, "stride"):
        return list(array.stride())
    if not hasattr(array, "strides"):
        return [math.prod(array.shape[d + 1 :]) for d in range(len(array.shape))]
    if any(stride % array.itemsize for stride in array.strides):
        raise InvalidArgumentError(f"the strides of '{name}' are not whole elements")
    return [stride // array.itemsize for stride in array.strides]


def _name_values(script: Json, call: object) -> dict[str, Any]:
    """As in a launch, a call may leave out all outputs, or those at the end, or have None."""
    if not isinstance(call, tuple | list):
        raise TypeError("like is a list of calls, each a tuple of arguments, as in like=[(x, y)]")
    arguments = passed_arguments(script)
    needed = [argument for argument in arguments if argument["role"] != "output"]
    given = needed if len(call) == len(needed) else arguments[: len(call)]
    if len(call) > len(arguments) or any(argument not in given for argument in needed):
        names = ", ".join(argument["name"] for argument in arguments)
        raise TypeError(f"'{script['kernel']}' takes ({names}), but got {len(call)} arguments")
    values = {}
    for argument, value in zip(given, call, strict=True):
        name, role = argument["name"], argument["role"]
        if value is None and role == "output":
            continue
        if role != "scalar" and not (hasattr(value, "shape") and hasattr(value, "dtype")):
            raise TypeError(f"'{name}' must be an array, not {type(value).__name__}")
        values[name] = value
    return values


def _arrays(script: Json, values: dict[str, Any]) -> list[Json]:
    return [a for a in script["arguments"] if a["role"] != "scalar" and a["name"] in values]


def _find_signature(scripts: list[Json], values: dict[str, Any]) -> Json:
    """Of several that differ only in what the call does not tell, it is the first listed."""
    held = [f"{a['name']}: {dtype_of(values[a['name']])}" for a in _arrays(scripts[0], values)]
    taken = [[f"{a['name']}: {a['dtype']}" for a in _arrays(s, values)] for s in scripts]
    if held not in taken:
        choices = " or ".join(dict.fromkeys(f"({', '.join(types)})" for types in taken))
        raise TypeError(f"'{scripts[0]['kernel']}' takes {choices}, not ({', '.join(held)})")
    return scripts[taken.index(held)]


def _layout(script: Json, argument: Json, array: Any) -> tuple[list[int], list[int] | None]:
    """The extents along the argument's dims, less any halo, and the strides if it takes any."""
    name, dims = argument["name"], argument["dims"]
    shape, strides = list(array.shape), _strides_of(name, array)
    if not (argument["strided"] and dims):
        if math.prod(shape) > 1 and merged_stride(shape, strides) != 1:
            raise InvalidArgumentError(f"'{name}' is not contiguous")
        return [math.prod(shape)] * len(dims), None
    leading = leading_rank(
        name, len(shape), len(dims), folds=argument["folds"], script_rank=len(script["dims"])
    )
    if leading != 1:
        stride = merged_stride(shape[:leading], strides[:leading])
        if stride is None:
            raise InvalidArgumentError(f"the strides of '{name}' keep its leading dims apart")
        shape[:leading], strides[:leading] = [math.prod(shape[:leading])], [stride]
    return [n - 2 * halo for n, halo in zip(shape, argument["halo"], strict=True)], strides


def _check_leading(script: Json, values: dict[str, Any]) -> None:
    folding = [(a["name"], len(a["dims"])) for a in _arrays(script, values) if a["folds"]]
    shapes = [(name, tuple(values[name].shape[: 1 - spans or None])) for name, spans in folding]
    for name, shape in shapes[1:]:
        if shape != shapes[0][1] and not len(shape) == len(shapes[0][1]) == 1:
            raise InvalidArgumentError(
                f"'{name}' has the leading shape {shape}, but '{shapes[0][0]}' has {shapes[0][1]}"
            )


def _find_size(script: Json, extents: dict[str, list[int]], given: list[int] | None) -> list[int]:
    """As in a launch, `given` is for what no array tells, and a flat array may be longer."""
    if given and not script["dims"]:
        return given
    names = script["dims"] or ["its length"]
    found: dict[int, tuple[str, int]] = {}
    for argument in script["arguments"] if script["dims"] or script["flat"] else ():
        for dim, n in zip(argument["dims"], extents.get(argument["name"], ()), strict=False):
            giver, extent = found.setdefault(dim, (argument["name"], n))
            if n != extent:
                raise InvalidArgumentError(
                    f"'{argument['name']}' has {n} along {names[dim]}, but '{giver}' has {extent}"
                )
    known = dict(enumerate(given or ())) | {dim: n for dim, (_, n) in found.items()}
    if any(dim not in known for dim in range(len(names))):
        raise TypeError(
            f"no array of '{script['kernel']}' tells all of its size; "
            "give sizes= with one size for each call"
        )
    return [known[dim] for dim in range(len(names))]


def read_call(scripts: list[Json], call: object, size: list[int] | None) -> Call:
    values = _name_values(scripts[0], call)
    script = _find_signature(scripts, values)
    layouts = {a["name"]: _layout(script, a, values[a["name"]]) for a in _arrays(script, values)}
    _check_leading(script, values)
    found = _find_size(script, {name: layout[0] for name, layout in layouts.items()}, size)
    if min(found) < 1:
        raise InvalidArgumentError(f"a call of size {found} is empty, so there is nothing to tune")
    strides = [layouts.get(a["name"], (None, None))[1] for a in script["arguments"]]
    return Call(script, values, found, strides, size is not None)
