"""The dims of a script: one nest of loops in which each fused part's indices are affine."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import sympy

from .fused import Expr, Fused
from .values import CannotTranslateError

DIVISIONS = ("FloorDiv", "CleanDiv", "ModularIndexing")


def kind(expr: Expr) -> str:
    return type(expr).__name__


def quotient(a: Expr, b: Expr) -> Expr | None:
    """If it is whole at every size."""
    ratio = sympy.cancel(sympy.sympify(a) / b)
    return ratio if sympy.fraction(sympy.together(ratio))[1] == 1 else None


def divides(b: Expr, a: Expr) -> bool:
    return quotient(a, b) is not None


class Loops:
    """A *mark* is a place at which the count of all elements is divided into two loops. Marks are
    ordered by what they divide, since two may be equal at the first call and apart at the next."""

    def __init__(self, fused: Fused, cuts: Iterable[Expr] = ()) -> None:
        self.fused, self.whole = fused, fused.rows * fused.length
        parts = (mark for part in fused.parts for mark in self._marks_of(part.ranges))
        marks: dict[Expr, Expr] = {}
        for mark in map(sympy.sympify, (1, fused.length, self.whole, *cuts, *parts)):
            marks.setdefault(sympy.expand(mark), mark)
        nested = sorted(marks.values(), key=lambda a: -sum(divides(b, a) for b in marks.values()))
        self._depths = {sympy.expand(mark): depth for depth, mark in enumerate(nested)}
        self.extents: dict[Expr, Expr] = {}  # by index, outermost first
        self.steps: dict[Expr, Expr] = {}
        for high, low in pairwise(nested):
            index = sympy.Symbol(f"d{len(self.steps)}", integer=True, nonnegative=True)
            self.extents[index], self.steps[index] = quotient(high, low), low
        if not self.extents or None in self.extents.values() or self._depth(self.whole):
            raise CannotTranslateError("loops that do not nest" if self.extents else "one element")
        self.along = self._between(fused.length, 1)
        self.wanted_cuts: set[Expr] = set()

    def hint(self, expr: Expr) -> float:
        value = sympy.sympify(expr).xreplace(self.fused.hints)
        if not sympy.sympify(value).is_number:
            raise CannotTranslateError("a size that depends on the data")
        return int(value) if sympy.sympify(value).is_integer else float(value)

    def _depth(self, mark: Expr) -> int:
        return self._depths[sympy.expand(mark)]

    def _between(self, high: Expr, low: Expr) -> list[Expr]:
        return list(self.extents)[self._depth(high) : self._depth(low)]

    def _marks_of(self, ranges: list[Expr]) -> list[Expr]:
        """A part that runs once for each row starts from a row's length."""
        for unit in (1, self.fused.length):
            if sympy.expand(unit * sympy.prod(ranges) - self.whole) == 0:
                return [unit * sympy.prod(ranges[k:]) for k in range(len(ranges) + 1)]
        raise CannotTranslateError("loops that do not nest")

    def indices(self, ranges: list[Expr]) -> list[Expr]:
        return [
            sympy.Add(*(d * quotient(self.steps[d], low) for d in self._between(high, low)))
            for high, low in pairwise(self._marks_of(ranges))
        ]

    def simplify(self, expr: Expr) -> Expr:
        """It notes where a cut of a loop would rid the expression of a division."""
        expr = sympy.sympify(expr)
        while wrapped := [e for e in sympy.preorder_traversal(expr) if kind(e) == "Identity"]:
            expr = expr.xreplace({e: e.args[0] for e in wrapped})
        expr = sympy.expand(self.fused.simplify(expr, self.extents))
        for division in (e for e in sympy.preorder_traversal(expr) if kind(e) in DIVISIONS):
            base, divisor, *modulus = division.args
            slopes = {d: base.coeff(d) for d in self.extents if base.coeff(d) != 0}
            if sympy.expand(base - sum(d * slope for d, slope in slopes.items())) != 0:
                continue
            for d, slope in slopes.items():
                for threshold in (divisor, *(divisor * m for m in modulus)):
                    inner = quotient(threshold, slope)
                    if (
                        inner
                        and quotient(self.extents[d], inner)
                        and 1 < self.hint(inner) < self.hint(self.extents[d])
                    ):
                        self.wanted_cuts.add(self.steps[d] * inner)
        return expr
