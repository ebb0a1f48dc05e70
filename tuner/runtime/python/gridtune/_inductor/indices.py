"""Expressions of indices: their values in the code, their bounds, and the views that they walk."""

from __future__ import annotations

import functools
from typing import NamedTuple

import sympy

from .fused import Buffer, Expr
from .loops import DIVISIONS, Loops, kind
from .operations import FLOOR_DIVIDE, Operations
from .values import CannotTranslateError, Value

MOST_AXES = 6
Range = tuple[Expr, Expr]  # the least and the most
FOLDS = {"Add": "add", "Mul": "mul", "Min": "minimum", "Max": "maximum"}
RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


class Gathered(NamedTuple):
    """An index that the code has worked out."""

    value: Value
    extent: Expr
    is_checked: bool


class Axis(NamedTuple):
    stride: Expr
    extent: Expr
    loop: Expr | None = None  # that runs over it
    at: Value | None = None  # or else its index


class View(NamedTuple):
    position: int
    offset: Expr
    axes: tuple[Axis, ...]
    is_checked: bool = False  # an index that is out of range is an error, and does not give 0


class Indices:
    def __init__(self, loops: Loops, operations: Operations) -> None:
        self.loops, self.operations, self.values = loops, operations, operations.values
        self.type = "int64_t" if loops.fused.has_long_indices else "int"
        self.gathered: dict[Expr, Gathered] = {}
        self.scalars: dict[Expr, Value] = {}  # that follow from the sizes
        self.guards: list[Value] = []  # that the next unmasked access must assert

    def moves(self, expr: Expr) -> bool:
        return any(s in self.loops.extents or s in self.gathered for s in expr.free_symbols)

    def gather(self, gathered: Gathered) -> Expr:
        known = (symbol for symbol, other in self.gathered.items() if other == gathered)
        fresh = sympy.Symbol(f"gathered{len(self.gathered)}", integer=True, nonnegative=True)
        symbol = next(known, fresh)
        self.gathered[symbol] = gathered
        return symbol

    def value(self, expr: Expr) -> Value:
        value = self._value(sympy.sympify(expr))
        value.exact = expr if value.exact is None else value.exact
        return value

    def _value(self, expr: Expr) -> Value:
        make, apply, name = self.values.make, self.operations.apply, kind(expr)
        if expr.is_number:
            is_long = abs(expr) >= 2**31
            return self.values.literal(
                expr, "double" if not expr.is_integer else "int64_t" if is_long else "int"
            )
        if not self.moves(expr):
            scalar = make(f"s{len(self.scalars)}", "int64_t" if expr.is_integer else "double")
            return self.scalars.setdefault(expr, scalar)
        if expr in self.gathered:
            return self.gathered[expr].value
        if expr in self.loops.extents:
            return make(f"i_{expr}" if self.type == "int64_t" else f"(int)i_{expr}", self.type)
        operands = [self._value(operand) for operand in expr.args]
        if name in FOLDS:
            operands.sort(key=lambda operand: operand.is_data)  # so a vector shares the rest
            return functools.reduce(functools.partial(apply, FOLDS[name]), operands)
        if name in DIVISIONS or name in ("Mod", "PythonMod"):
            bounds = self.bounds(expr.args[0])
            is_natural = bounds and sympy.sympify(bounds[0]).is_nonnegative
            value, *others = operands
            if name in DIVISIONS and expr.args[1] != 1:
                value = make(
                    "{0} / {1}" if is_natural else FLOOR_DIVIDE, self.type, value, others[0]
                )
            if name in ("FloorDiv", "CleanDiv"):
                return value
            return (
                apply("mod", value, others[-1])
                if is_natural
                else self.operations.remainder(value, others[-1])
            )
        if name == "Abs":
            return apply("abs", *operands)
        if name == "Where":
            return self.operations.where(*operands)
        if expr.is_Relational:
            return apply(RELATIONS[expr.rel_op], *operands)
        raise CannotTranslateError(f"an index with {name}")

    def bounds(self, expr: Expr) -> Range | None:
        name = kind(expr)
        if not self.moves(expr):
            return expr, expr
        if expr.is_Symbol:
            return 0, (
                self.gathered[expr].extent if expr in self.gathered else self.loops.extents[expr]
            ) - 1
        if name in ("ModularIndexing", "Mod", "PythonMod") and not self.moves(expr.args[-1]):
            return 0, expr.args[-1] - 1
        inner = [bounds for operand in expr.args if (bounds := self.bounds(operand))]
        fixed = [operand for operand in expr.args if not self.moves(operand)]
        is_scaled = name in ("Mul", "FloorDiv", "CleanDiv") and len(fixed) + 1 == len(expr.args)
        if len(inner) < len(expr.args) or not (
            name in ("Add", "Min", "Max")
            or (is_scaled and (name == "Mul" or fixed[0] == expr.args[1]))
        ):
            return None
        low, high = (expr.func(*map(sympy.sympify, side)) for side in zip(*inner, strict=True))
        return (high, low) if is_scaled and self.loops.hint(sympy.Mul(*fixed)) < 0 else (low, high)

    def needs(self, margin: Expr) -> dict[Expr, Range]:
        """The range that one loop must be in for `margin` not to be negative."""
        margin = sympy.expand(margin)
        slopes = {d: margin.coeff(d) for d in self.loops.extents if margin.coeff(d).is_Integer}
        d = max(slopes, key=lambda d: abs(slopes[d]), default=None)
        rest = d is not None and slopes[d] != 0 and self.bounds(margin - slopes[d] * d)
        if not rest:
            return {}
        limit = self.loops.fused.floor_divide(rest[1], abs(slopes[d]))
        last = self.loops.extents[d] - 1
        return {d: (sympy.Max(-limit, 0), last) if slopes[d] > 0 else (0, sympy.Min(limit, last))}

    def _indexed(self, term: Expr, stride: Expr, bounds: Range) -> tuple[Axis, Expr]:
        """An axis that starts at its lowest address, and that address."""
        low, high = bounds
        is_flipped = self.loops.hint(stride) < 0
        index, start = (high - term, high) if is_flipped else (term - low, low)
        # In this plain form the generator sees that neighbouring elements stay neighbours.
        if term in self.loops.extents:
            sign = "{0} - " if is_flipped else "{0} + "
            constant = self._value(sympy.sympify(high if is_flipped else -low))
            plain = not is_flipped and low == 0
            at = self.values.make(
                f"i_{term}" if plain else f"{sign}i_{term}", "int64_t", *[constant] * (not plain)
            )
        else:
            at = self._value(index)
        return Axis(
            -stride if is_flipped else stride, sympy.sympify(high - low + 1), None, at
        ), start * stride

    def _axes(self, index: Expr, ranges: dict[Expr, Range]) -> tuple[list[Axis], Expr] | None:
        strides: dict[Expr, Expr] = {}
        for addend in sympy.Add.make_args(index):
            factors = sympy.Mul.make_args(addend)
            term = sympy.Mul(*(factor for factor in factors if self.moves(factor)))
            strides[term] = strides.get(term, 0) + addend / term
        axes, offset = [], strides.pop(sympy.S.One, sympy.S.Zero)
        for term, stride in strides.items():
            whole = self.bounds(term)
            if not whole or not stride.is_integer:
                return None
            bounds = ranges.get(term, whole)
            if term in self.loops.extents and bounds == whole and self.loops.hint(stride) > 0:
                axes.append(Axis(stride, self.loops.extents[term], term))
            else:
                axis, start = self._indexed(term, stride, bounds)
                axes, offset = [*axes, axis], offset + start
        return sorted(axes, key=lambda axis: -self.loops.hint(axis.stride)), sympy.expand(offset)

    def view(self, buffer: Buffer, index: Expr, masks: list[Value]) -> View:
        """An axis for each term of the index. If those would leave the buffer, one for them all."""
        assert buffer.position is not None
        index, hint = self.loops.simplify(index), self.loops.hint
        checked = [g.value for s, g in self.gathered.items() if g.is_checked and index.has(s)]
        if masks and any(value.is_data for value in checked):  # a bad index would quietly give 0
            raise CannotTranslateError("an assertion about a masked index")
        is_checked = bool(checked) and not masks
        if self.guards and not masks:
            at = self._value(index)
            while self.guards:
                at = self.operations.where(self.guards.pop(), at, self.values.literal(-1, "int"))
            return View(
                buffer.position, sympy.S.Zero, (Axis(sympy.S.One, buffer.length, None, at),), True
            )
        found = self._axes(index, intersection(*(mask.needs for mask in masks)))
        if found and len(found[0]) <= MOST_AXES and all(hint(axis.extent) > 0 for axis in found[0]):
            axes, offset = found
            reach = offset + sum(axis.stride * (axis.extent - 1) for axis in axes)
            if hint(offset) >= 0 and hint(reach) < hint(buffer.length):
                return View(buffer.position, offset, tuple(axes), is_checked)
        flat = Axis(sympy.S.One, buffer.length, None, self._value(index))
        return View(buffer.position, sympy.S.Zero, (flat,), is_checked)


def intersection(*needs: dict[Expr, Range]) -> dict[Expr, Range]:
    ranges: dict[Expr, Range] = {}
    for d, (low, high) in (item for some in needs for item in some.items()):
        other = ranges.get(d, (low, high))
        ranges[d] = sympy.Max(low, other[0]), sympy.Min(high, other[1])
    return ranges
