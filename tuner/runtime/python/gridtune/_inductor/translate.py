"""Runs a fused node's loops on symbols, and collects its arrays, totals and stores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from .fused import Buffer, Expr, Fused
from .indices import MOST_AXES, Gathered, Indices, View, intersection
from .loops import Loops
from .operations import Operations
from .values import NARROW, REALS, CannotTranslateError, Spelling, Value, types_of

KINDS = {"sum": "sum", "prod": "product", "max": "max", "min": "min", "any": "max", "fmax": "max"}
KINDS |= {"argmax": "argmax", "argmin": "argmin"}
# By how much the first operand must exceed the second, or with a factor of -1 the reverse.
ORDERS = {"ge": (1, 0), "gt": (1, 1), "le": (-1, 0), "lt": (-1, 1)}


@dataclass(eq=False)
class Array:
    view: View
    dtype: Any
    loaded: Value | None = None
    stored: Value | None = None
    name: str = ""
    adds: bool = False  # what is stored to what is there

    @property
    def is_indexed(self) -> bool:
        return any(axis.at for axis in self.view.axes)

    @property
    def role(self) -> str:
        """A store at computed places keeps what the others hold."""
        return (
            "input" if not self.stored else "inout" if self.loaded or self.is_indexed else "output"
        )


class Total(NamedTuple):
    kind: str  # in Lua
    term: Value
    is_across: bool = False
    is_running: bool = False


class Translation(Operations):
    """Inductor calls its methods by name."""

    def __init__(self, loops: Loops) -> None:
        super().__init__()
        self.loops, self.fused, self.indices = loops, loops.fused, Indices(loops, self)
        self.arrays: dict[tuple[View, Any], Array] = {}
        self.totals: list[Total] = []
        self._latest: dict[str, Value] = {}  # by buffer
        self._masks: list[Value] = []
        self._slabs = 0
        for part in self.fused.parts:
            part.run(self, loops.indices(part.ranges))
        if self.indices.guards:
            raise CannotTranslateError("an assertion about an index that it does not use")
        if self.fused.written - {a.view.position for a in self.arrays.values() if a.stored}:
            raise CannotTranslateError("a result that none of its loops stores")

    def apply(self, name: str, *operands: Value) -> Value:
        """A mask that bounds a loop tells what part of an array is read under it."""
        value = super().apply(name, *operands)
        if name in ORDERS and all(x.exact is not None and x.type not in REALS for x in operands):
            (factor, least), (a, b) = ORDERS[name], operands
            value.needs = self.indices.needs(factor * (sympy.sympify(a.exact) - b.exact) - least)
        elif name in ("and_", "bitwise_and", "logical_and") and value.type == "bool":
            value.needs = intersection(*(operand.needs for operand in operands))
        return value

    def index_expr(self, expr: Expr, dtype: Any) -> Value:
        return self.values.cast(self.indices.value(self.loops.simplify(expr)), types_of(dtype)[1])

    def value_expr(self, expr: Expr, dtype: Any) -> Value:
        """Unlike an index, it may need all of 64 bits."""
        usual, self.indices.type = self.indices.type, "int64_t"
        value = self.index_expr(expr, dtype)
        self.indices.type = usual
        return value

    def indirect_indexing(
        self, index: Value, size: Expr, check: bool = True, wrap_neg: bool = True
    ) -> Expr:
        (index,) = self.lift(index)
        index = self.values.cast(index, "int") if index.type in NARROW else index
        if wrap_neg:
            extent = self.indices.value(size)
            index = self.values.make("{0} < 0 ? {0} + {1} : {0}", index.type, index, extent)
        return self.indices.gather(Gathered(index, sympy.sympify(size), check))

    def check_bounds(self, expr: Expr, size: Expr, lower: bool, upper: bool) -> None:
        """Unless it is sure to hold, the access that follows asserts it."""
        expr = self.loops.simplify(expr)
        bounds = self.indices.bounds(expr)
        if bounds and sympy.sympify(bounds[0]).is_nonnegative and (size - bounds[1]).is_positive:
            return
        if self._masks:
            raise CannotTranslateError("an assertion about a masked index")
        index, extent = self.indices.value(expr), self.indices.value(size)
        self.indices.guards.append(self.values.make("{0} >= 0 && {0} < {1}", "bool", index, extent))

    def masked(self, mask: Value, body: Callable[[], Value], other: float) -> Value:
        self._masks.append(mask)
        (value,) = self.lift(body())
        self._masks.pop()
        return self.where(mask, value, self.values.literal(other, value.type))

    def _array(self, buffer: Buffer, index: Expr) -> Array:
        view = self.indices.view(buffer, index, self._masks)
        return self.arrays.setdefault((view, buffer.dtype), Array(view, buffer.dtype))

    def load(self, name: str, index: Expr) -> Value:
        if name in self._latest:
            return self._latest[name]
        buffer = self.fused.buffer(name)
        if buffer.position is None:
            raise CannotTranslateError("an input that is not an array on the GPU")
        array = self._array(buffer, index)
        array.loaded = array.loaded or Value(
            "", types_of(array.dtype)[1], is_data=True, argument=array
        )
        return array.stored or array.loaded

    load_seed = load

    def _store(self, buffer: Buffer, index: Expr, value: Value, adds: bool = False) -> None:
        array, (stored, type) = self._array(buffer, index), types_of(buffer.dtype)
        if self._masks:
            raise CannotTranslateError("a store that is masked")
        if adds and (array.loaded or array.stored or not array.is_indexed):
            raise CannotTranslateError("an atomic sum that is not a plain scatter")
        array.adds = adds
        is_rounded = value.form.startswith(f"gt_round<{stored}>")
        array.stored = value.operands[0] if is_rounded else self.values.cast(value, type)

    def store(self, name: str, index: Expr, value: Value, mode: str | None = None) -> None:
        if mode not in (None, "atomic_add"):
            raise CannotTranslateError(f"a store by {mode}")
        buffer = self.fused.buffer(name)
        self._latest[name] = value
        if buffer.position is not None:
            self._store(buffer, index, value, adds=bool(mode))

    store_reduction = store

    def _total(self, total: Total, type: str, suffix: str = "") -> Value:
        if not self.loops.along:
            raise CannotTranslateError("a reduction of one element")
        self.totals += [total] * (total not in self.totals)
        value = self.values.make(
            f"t{self.totals.index(total)}{suffix}", type if type in REALS else "int64_t"
        )
        value.is_late, value.is_rough, value.is_data = True, total.term.is_rough, True
        return self.values.cast(value, type)

    def reduction(
        self, dtype: Any, src_dtype: Any, kind: str, term: Value
    ) -> Value | tuple[Value, ...]:
        type = types_of(dtype)[1]
        if not isinstance(term, Value):
            raise CannotTranslateError(f"the reduction {kind} of several values")
        if kind == "online_softmax_reduce":
            total = Total('"logsumexp"', term)
            return self._total(total, type, "_max"), self._total(total, type, "_sum")
        if kind == "welford_reduce":
            total, count = (
                Total('"moments"', term),
                self.values.cast(self.indices.value(self.fused.length), type),
            )
            squares = self.apply("mul", self._total(total, type, "_var"), count)
            return self._total(total, type, "_mean"), squares, count
        if kind.endswith(
            "_value"
        ):  # the term that an argmax or argmin picks, and perhaps its place
            best, place = (
                self.reduction(d, src_dtype, k, term)
                for d, k in ((src_dtype, kind[3:6]), ("int64", kind[:6]))
            )
            return (best, place) if "with" in kind else best  # type: ignore[return-value]
        if kind == "fmax" and type in REALS:
            return self._total(
                Total('{ identity = "NAN", combine = "fmax(lhs, rhs)" }', term), type
            )
        if kind not in KINDS:
            raise CannotTranslateError(f"the reduction {kind}")
        self.needs_precision |= kind.startswith("arg") and term.is_rough
        term = self.values.cast(term, types_of(src_dtype)[1] if kind.startswith("arg") else type)
        return self._total(
            Total(
                f'"{KINDS[kind]}"', self.values.cast(term, "int") if term.type == "bool" else term
            ),
            type,
        )

    def partial_accumulate(self, name: str, kind: str, term: Value, *_: object) -> None:
        """The whole sum goes into the first line of its slab."""
        slabs = self.fused.slabs
        if kind != "sum" or not slabs or term.type != "float":
            raise CannotTranslateError(f"the reduction {kind} across the rows")
        start = self.fused.floor_divide(self._slabs * slabs.length, self.fused.slab_count)
        column = sum(d * self.loops.steps[d] for d in self.loops.along)
        self._store(
            slabs, start + column, self._total(Total('"sum"', term, is_across=True), "float")
        )
        self._slabs += 1

    def scan(
        self, dtypes: tuple[Any, ...], combine: Callable[..., Any], terms: tuple[Value, ...]
    ) -> tuple[Value]:
        if len(terms) > 1 or len(self.loops.along) > 1:
            raise CannotTranslateError("a scan of several values, or along several dims")
        type = types_of(dtypes[0])[1]
        (result,) = combine(*((self.values.make(side, type),) for side in ("lhs", "rhs")))
        result = getattr(result, "value", result)
        kinds = {"lhs + rhs": '"sum"', "lhs * rhs": '"product"'}
        kind = kinds.get(Spelling([result]).expression(result, set()))
        if not kind:
            raise CannotTranslateError("a scan that is neither a sum nor a product")
        return (self._total(Total(kind, self.values.cast(terms[0], type), is_running=True), type),)


def translate(fused: Fused) -> Translation:
    """Loops are cut where that spares some array a computed index."""
    cuts: set[Expr] = set()
    tries = [Translation(Loops(fused))]
    while (last := tries[-1].loops).wanted_cuts:
        cuts.add(min(last.wanted_cuts, key=lambda cut: (last.hint(cut), str(cut))))
        loops = Loops(fused, cuts)
        if not len(last.extents) < len(loops.extents) <= MOST_AXES:
            break
        tries.append(Translation(loops))
    return min(tries, key=lambda t: sum(bool(x.at) for a in t.arrays.values() for x in a.view.axes))
