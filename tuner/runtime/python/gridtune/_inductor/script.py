"""Writes a translated node as a Lua script, and as Python that says where its arrays lie."""

from __future__ import annotations

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .fused import Expr
from .indices import Axis
from .operations import FORMS, RANDOM_HELPERS
from .translate import Array, Translation
from .values import REALS, CannotTranslateError, Spelling, Value, reachable, types_of

MOST_FREE_DIMS, MOST_DIMS, MOST_ARGUMENTS, MOST_TOTALS = 6, 12, 64, 16
WIDEST_VECTOR = 32  # in elements
PREFIXES = {"input": "in", "inout": "io", "output": "out"}


class Written(NamedTuple):
    name: str
    script: str
    layout: str  # a function from the symbolic sizes to what launch.Layout holds


def _braces(items: Iterable[object]) -> str:
    return f"{{ {', '.join(map(str, items))} }}".replace("{  }", "{}")


def _names(names: Iterable[object]) -> str:
    return _braces(f'"{name}"' for name in names)


def _block(key: str, lines: list[str], is_code: bool) -> list[str]:
    opening, closing, comma = ("[[", "]]", "") if is_code else ("{", "}", ",")
    return [f"{key} = {opening}", *(f"  {line}{comma}" for line in lines), f"{closing},"] * bool(
        lines
    )


def _is_a_remainder(term: Value) -> bool:
    """What is left once a total, or another part of the same buffer, is taken away."""
    values = reachable([term])
    buffers = [v.argument.view.position for v in values if v.argument]
    subtracts = any(v.type in REALS and v.form in (FORMS["sub"], FORMS["neg"]) for v in values)
    return term.is_late or (subtracts and len(set(buffers)) < len(buffers))


class Writer:
    def __init__(self, done: Translation) -> None:
        self.done, self.hint = done, done.loops.hint
        self.arrays = sorted(done.arrays.values(), key=lambda a: list(PREFIXES).index(a.role))
        counts: Counter[str] = Counter()
        for array in self.arrays:
            array.name = f"{PREFIXES[array.role]}{counts[array.role]}"
            counts[array.role] += 1
        self.extents = {str(d): extent for d, extent in done.loops.extents.items()}
        self.dims = {array: self._name_axes(array.view.axes) for array in self.arrays}
        self.indices = [axis.at for a in self.arrays for axis in a.view.axes if axis.at]
        self.stores = {array: array.stored for array in self.arrays if array.stored}
        self.roots = [*(total.term for total in done.totals), *self.stores.values()]
        used = set(reachable([*self.roots, *self.indices]))
        self.scalars = {
            expr: value for expr, value in done.indices.scalars.items() if value in used
        }
        loops = [name for name in self.extents if name.startswith("d")]
        symbolic = [name for name, extent in self.extents.items() if not extent.is_number]
        wanted = list(dict.fromkeys([*symbolic, *loops]))
        self.free = [name for name in self.extents if name in wanted[:MOST_FREE_DIMS]]
        if len(symbolic) > MOST_FREE_DIMS or len(self.extents) > MOST_DIMS:
            raise CannotTranslateError("too many dims")
        if len(self.arrays) + len(self.scalars) > MOST_ARGUMENTS or len(done.totals) > MOST_TOTALS:
            raise CannotTranslateError("too many arrays or reductions")
        if any(v.is_late or (v.argument and v.argument.stored) for v in reachable(self.indices)):
            raise CannotTranslateError("an index that follows from a result")

    def _name_axes(self, axes: tuple[Axis, ...]) -> list[str]:
        """Arrays share the dims that they are indexed along, where the extents are the same."""
        names: list[str] = []
        for axis in axes:
            others = {n: extent for n, extent in self.extents.items() if n.startswith("k")}
            same = (n for n, extent in others.items() if extent == axis.extent and n not in names)
            names.append(str(axis.loop) if axis.loop is not None else next(same, f"k{len(others)}"))
            self.extents[names[-1]] = axis.extent
        return names

    def _bytes(self, array: Array) -> float:
        return math.prod(self.hint(axis.extent) for axis in array.view.axes) * int(
            array.dtype.itemsize
        )

    def _is_fast(self) -> bool:
        """Inductor approximates quotients itself, and 16 bits round away the error of the rest."""
        reals = [array for array in self.arrays if array.dtype.is_floating_point]
        is_narrow = bool(reals) and max(reals, key=self._bytes).dtype.itemsize <= 2
        is_rough = any(root.is_rough for root in self.roots)
        has_exponentials = any("logsumexp" in total.kind for total in self.done.totals)
        return is_narrow and (is_rough or has_exponentials) and not self.done.needs_precision

    def _may_cancel(self, array: Array) -> bool:
        """Then a row's sum or mean can be all rounding."""
        totals = [(n, t) for n, t in enumerate(self.done.totals) if _is_a_remainder(t.term)]
        sums = {f"t{n}" if "sum" in t.kind else f"t{n}_mean" for n, t in totals}
        is_per_row = not any(axis.loop in self.done.loops.along for axis in array.view.axes)
        return (
            is_per_row
            and array.dtype.is_floating_point
            and any(v.form in sums for v in reachable([self.stores[array]]))
        )

    def _options(self, array: Array) -> Iterable[str]:
        view, dims = array.view, self.dims[array]
        if dims != list(map(str, self.done.loops.extents)):
            yield f"dims = {_names(dims)}"
        at = {dim: axis.at for dim, axis in zip(dims, view.axes, strict=True) if axis.at}
        if at:
            texts = (f'{dim} = "{Spelling([v]).expression(v, set())}"' for dim, v in at.items())
            edge = ', edge = "skip"' if array.stored else ", edge = 0"
            yield f"at = {_braces(texts)}" + edge * (not view.is_checked)
        if array.adds:
            yield 'combine = "sum"'
        strides, extents = ([self.hint(axis[k]) for axis in view.axes] for k in (0, 1))
        if strides != [math.prod(extents[k + 1 :]) for k in range(len(extents))]:
            yield f"strides = {_braces(strides)}"
        if array.stored and self._may_cancel(array):
            rel = 2.0 ** (-6 if array.dtype.itemsize <= 2 else -14)
            least = self.hint(self.done.fused.length) * 2**-20
            yield f"tolerance = {{ abs = {least:.2g}, rel = {rel:.2g} }}"
        indices = set(reachable(self.indices))  # the tuner fills those, and no view may undo that
        if array.role == "output" or array.loaded in indices:
            return
        # Inputs that overlap are tuned so, since they then share the caches.
        fellows = [
            a
            for a in self.arrays
            if (a.view.position, a.dtype, a.role) == (view.position, array.dtype, "input")
            and a.loaded not in indices
        ]
        first = min(fellows, key=lambda a: self.hint(a.view.offset), default=array)
        if first is not array and array.role == "input":
            offset = self.hint(view.offset - first.view.offset)
            yield f'view = {{ of = "{first.name}", offset = {offset} }}'
        elif types_of(array.dtype)[1] != "bool":  # so that roots and quotients have values
            yield "fill = { 0.5, 1.5 }" if array.dtype.is_floating_point else "fill = { 1, 8 }"

    def _arguments(self) -> list[str]:
        lines = []
        for array in self.arrays:
            options = list(self._options(array))
            words = [
                f'"{array.name}"',
                f'"{types_of(array.dtype)[0]}"',
                *[_braces(options)] * bool(options),
            ]
            lines.append(f"{array.role}({', '.join(words)})")
        for expr, value in self.scalars.items():
            type = "f64" if value.type in REALS else "i64"
            lines.append(f'scalar("{value.form}", "{type}", {self.hint(expr)})')
        return lines

    def _stored_early(self) -> list[Array]:
        """If no element's output needs a total, all go into `before` and spare a second read."""
        loops = set(map(str, self.done.loops.extents))
        along = set(map(str, self.done.loops.along))
        arrays = [array for array in self.stores if set(self.dims[array]) - (loops - along)]
        are_early = all(set(self.dims[a]) == loops and not self.stores[a].is_late for a in arrays)
        are_plain = not any(axis.at for array in arrays for axis in array.view.axes)
        totals = self.done.totals
        is_one_kind = totals and not any(total.is_across or total.is_running for total in totals)
        return arrays if is_one_kind and are_early and are_plain else []

    def _code(self) -> list[str]:
        """An inout's old value is held, in case another is assigned from it later."""
        totals, loops = self.done.totals, self.done.loops
        held = [a.loaded for a in self.stores if a.loaded and len(self.stores) > 1]
        spelling = Spelling(self.roots, held)
        first = self._stored_early()
        wanted = [*(total.term for total in totals), *(self.stores[array] for array in first)]
        early = {v for v in reachable(wanted) if not v.is_late}
        lines = []
        for number, total in enumerate(totals):
            words = [f'"t{number}"', total.kind, f'"{spelling.expression(total.term, early)}"']
            across = (d for d in loops.extents if d not in loops.along)
            words += [f"{{ along = {_names(across)} }}"] * total.is_across
            words += ['{ running = "inclusive" }'] * total.is_running
            lines.append(f"total({', '.join(words)})")
        rest: list[Value] = [v for v in reachable(self.stores.values()) if v not in early]
        stores = {array: f"{array.name} = {spelling.of(v)};" for array, v in self.stores.items()}
        before = [*spelling.statements(early), *map(stores.pop, first)]
        return [
            *_block("helpers", RANDOM_HELPERS.splitlines() * self.done.is_random, True),
            *_block("before", before, True),
            *_block("totals", lines, False),
            *_block("body", [*spelling.statements(rest), *stores.values()], True),
        ]

    def _in_vectors(self) -> list[Array]:
        """All but those, like a seed or a row's label, that are the same all along a vector."""
        axes = max(self.arrays, key=self._bytes).view.axes
        if not axes or axes[-1].loop is None or self.hint(axes[-1].extent) < WIDEST_VECTOR:
            return [array for array in self.arrays if array.view.axes]
        loops = axes[-1].loop, None  # a computed index may move along it too
        return [a for a in self.arrays if any(x.loop in loops for x in a.view.axes)]

    def _is_exact(self) -> bool:
        """Whether every call is just as it is tuned, down to the alignment of the widest access."""
        starts = (self.hint(a.view.offset) * a.dtype.itemsize for a in self._in_vectors())
        return len(self.free) > 1 and not self.done.fused.hints and not any(n % 32 for n in starts)

    def lines(self) -> list[str]:
        loops = self.done.loops
        size = [str(self.hint(self.extents[name])) for name in self.free]
        fixed = [f"{n} = {self.hint(e)}" for n, e in self.extents.items() if n not in self.free]
        return [
            'template = "array",',
            f"dims = {_names(self.free)},",
            *[f"extents = {_braces(fixed)},"] * bool(fixed),
            *[f"over = {_names(loops.extents)},"] * (self.free != list(map(str, loops.extents))),
            *[f"along = {_names(loops.along)},"] * bool(self.done.totals),
            *["fast_math = true,"] * self._is_fast(),
            *["repeatable = false,"] * any(array.adds for array in self.arrays),  # as Triton's
            *_block("args", self._arguments(), False),
            *self._code(),
            *[f"space = {{ exact_shape = {_names(['x'.join(size)])} }},"] * self._is_exact(),
            f"sizes = {{ {_braces(size)} }},",
        ]

    def layout(self) -> str:
        fused = self.done.fused

        def listed(exprs: Iterable[Expr]) -> str:
            texts = []
            for expr in exprs:
                self.hint(expr)  # which refuses a size that the call does not know
                texts.append(fused.in_python(expr))
            return f"[{', '.join(texts)}]"

        arrays = [
            f"({a.view.position}, {a.dtype}, {bool(a.stored)}, "
            f"{listed(x.extent for x in a.view.axes)}, "
            f"{listed(x.stride for x in a.view.axes)}, *{listed([a.view.offset])})"
            for a in self.arrays
        ]
        size, symbols = (
            listed(self.extents[name] for name in self.free),
            ", ".join(map(str, fused.hints)),
        )
        slabs = (fused.slabs.position, fused.slab_count) if fused.slabs else None
        scalars = ", ".join(
            f"{'float' if v.type in REALS else 'int'}(*{listed([e])})"
            for e, v in self.scalars.items()
        )
        return f"lambda {symbols}: ({size}, [{', '.join(arrays)}], [{scalars}], {slabs})"


def write(done: Translation, origin: str) -> Written:
    """The name follows from all but the comment, which says what the node came from."""
    writer = Writer(done)
    text = "".join(f"  {line}\n" for line in writer.lines())
    kind = (
        re.findall(r"\w+", done.totals[0].kind)[0].replace("identity", "max")
        if done.totals
        else "pointwise"
    )
    name = f"{kind}_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    comment = re.sub(r"[^\w ,.]", " ", origin)
    return Written(
        name, f'-- {comment}\nreturn {{\n  name = "{name}",\n{text}}}\n', writer.layout()
    )
