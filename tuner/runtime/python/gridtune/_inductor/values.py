"""The values that a node computes, and their spelling in CUDA."""

from __future__ import annotations

import math
import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

# From a dtype's name: the array's type in a script, and the type that the code computes in.
TYPES = {
    "bool": ("bool", "bool"),
    "uint8": ("u8", "uint8_t"),
    "int8": ("i8", "int8_t"),
    "int16": ("i16", "int16_t"),
    "int32": ("i32", "int"),
    "int64": ("i64", "int64_t"),
    "float8_e4m3fn": ("e4m3", "float"),
    "float8_e5m2": ("e5m2", "float"),
    "float16": ("f16", "float"),
    "bfloat16": ("bf16", "float"),
    "float32": ("f32", "float"),
    "float64": ("f64", "double"),
}
NARROW, REALS = ("uint8_t", "int8_t", "int16_t"), ("float", "double")
BY_WIDTH = ["bool", *NARROW, "int", "int64_t", *REALS]
UNARY = 6
TIGHTNESS = {"*": 4, "/": 4, "%": 4, "+": 3, "-": 3, "?": 1, ":": 1}
TIGHTNESS |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 2)
LONGEST_INLINE, LONGEST_EXPRESSION = 60, 2000  # in characters


class CannotTranslateError(Exception):
    """Its text says what the node has that `array` lacks."""


def types_of(dtype: object) -> tuple[str, str]:
    name = str(dtype).removeprefix("torch.")
    if name not in TYPES:
        raise CannotTranslateError(f"the type {name}")
    return TYPES[name]


@dataclass(eq=False)
class Value:
    form: str  # with {0} and so on for its operands
    type: str
    operands: tuple[Value, ...] = ()
    is_late: bool = False  # it needs a total
    is_rough: bool = False  # fast_math would change it
    is_data: bool = False  # it follows from what an array holds
    argument: Any = None  # whose element it is
    exact: Any = None  # as an expression of the loops' indices and the sizes, if it is one
    needs: dict[Any, tuple[Any, Any]] = field(default_factory=dict)  # loops' ranges, to be true


class Values:
    """Makes each value once."""

    def __init__(self) -> None:
        self._made: dict[object, Value] = {}

    def make(self, form: str, type: str, *operands: Value) -> Value:
        late, rough = any(v.is_late for v in operands), any(v.is_rough for v in operands)
        value = Value(form, type, operands, late, rough, any(v.is_data for v in operands))
        return self._made.setdefault((form, type, operands), value)

    def cast(self, value: Value, type: str) -> Value:
        if value.type == type:
            return value
        if isinstance(value.exact, int) and type in (*REALS, "int64_t"):
            return self.literal(value.exact, type)
        if value.type == "bool" and type in REALS:  # which is quicker than a conversion
            return self.make(
                "{0} ? {1} : {2}", type, value, self.literal(1, type), self.literal(0, type)
            )
        if value.type in REALS and type in NARROW:  # or -3.0 would be 0 as a uint8_t, and not 253
            value = self.cast(value, "int")
        cast = self.make("{0} != 0" if type == "bool" else f"({type}){{0}}", type, value)
        if type in ("int", "int64_t"):
            cast.exact = value.exact
        return cast

    def literal(self, number: float, type: str) -> Value:
        if type == "bool":
            return self.make("true" if number else "false", type)
        if type not in REALS:
            whole = int(number)
            text = {"int": str(whole), "int64_t": f"{whole}LL"}.get(type, f"({type}){whole}")
            value = self.make(f"{whole + 1}LL - 1" if whole == -(2**63) else text, type)
            value.exact = whole
            return value
        if type == "float" and abs(number) >= 2.0**128 - 2.0**103:
            number *= math.inf
        if not math.isfinite(number):
            text = "NAN" if number != number else "INFINITY" if number > 0 else "-INFINITY"
            return self.cast(self.make(text, "float"), type)
        return self.make(repr(float(number)) if type == "double" else _float_text(number), type)


def _float_text(number: float) -> str:
    """The fewest digits that give the same float."""
    bits = struct.pack("f", number)
    texts = (f"{struct.unpack('f', bits)[0]:.{digits}e}" for digits in range(9))
    fits = (float(text) for text in texts if abs(float(text)) < 2.0**128 - 2.0**103)
    return f"{next(short for short in fits if struct.pack('f', short) == bits)!r}f"


def reachable(roots: Iterable[Value]) -> list[Value]:
    """Each after its operands."""
    done: dict[Value, None] = {}
    pending = list(roots)[::-1]
    while pending:
        missing = [operand for operand in pending[-1].operands if operand not in done]
        if missing:
            pending += missing[::-1]
        else:
            done[pending.pop()] = None
    return list(done)


def _tightness(text: str) -> int:
    """That of its loosest operator."""
    bare = text
    while (inner := re.sub(r"\([^()]*\)", "", bare)) != bare:
        bare = inner
    operators = [TIGHTNESS.get(word, 0) * (word not in "?:") for word in bare.split(" ")[1::2]]
    return min(operators, default=UNARY if text.startswith("-") else UNARY + 1)


def _fill(form: str, operands: list[str]) -> str:
    """With brackets where C needs them, and round all but arithmetic and comparisons."""

    def place(found: re.Match[str]) -> str:
        text, before, after = operands[int(found[1])], form[: found.start()], form[found.end() :]
        is_first, is_last = (
            not before or before.endswith(("(", ", ")),
            not after or after[0] in "),",
        )
        left = (
            -1
            if is_first
            else TIGHTNESS.get(before.split()[-1], UNARY - 1)
            if before[-1] == " "
            else UNARY
        )
        right = 0 if is_last else TIGHTNESS.get(after.split()[0], UNARY)
        return text if left < _tightness(text) >= right else f"({text})"

    return re.sub(r"\{(\d)\}", place, form)


class Spelling:
    """A value that is used twice, or that is long, gets a variable."""

    def __init__(self, roots: list[Value], held: Iterable[Value] = ()) -> None:
        """`held` get one in any case."""
        self._order = reachable(roots)
        self._names: dict[Value, str] = {}
        self._texts: dict[Value, str] = {}
        uses = Counter(roots)
        for value in self._order:
            uses.update(value.operands[int(n)] for n in re.findall(r"\{(\d)\}", value.form))
        held = set(held)
        for value in self._order:
            text = self._texts[value] = self._spell(value, [self.of(v) for v in value.operands])
            is_long = len(text) > LONGEST_INLINE and value not in roots
            if value in held or (value.operands and (uses[value] > 1 or is_long)):
                self._names[value] = f"v{len(self._names)}"

    @staticmethod
    def _spell(value: Value, operands: list[str]) -> str:
        return str(value.argument.name) if value.argument else _fill(value.form, operands)

    def of(self, value: Value) -> str:
        return self._names.get(value) or self._texts[value]

    def statements(self, values: Iterable[Value]) -> Iterator[str]:
        wanted = set(values)
        for value, name in self._names.items():
            if value in wanted:
                yield f"const {value.type} {name} = {self._texts[value]};"

    def expression(self, root: Value, declared: set[Value]) -> str:
        """For a place that takes no statements, and sees only the variables that are `declared`."""
        texts: dict[Value, str] = {}
        needed = [value for value in reachable([root]) if value not in declared]
        for value in needed:
            operands = [texts.get(v) or self.of(v) for v in value.operands]
            texts[value] = self._spell(value, operands)
            if len(texts[value]) > LONGEST_EXPRESSION:
                return f"[&] {{ {' '.join(self.statements(needed))} return {self.of(root)}; }}()"
        return texts.get(root) or self.of(root)
