"""Adds to a script some arithmetic that rounds, on inputs of its own that get hard data.

Each operation is rounded once, as C says, so NumPy gives the very same terms. Only the totals may
differ, and nothing in them cancels.
"""

from __future__ import annotations

from random import Random

import numpy as np
from elements import ELEMENTS, Array
from scripts import Argument, Script, Statement
from values import WAYS, Total, Value, Way, apply, named


def moments(terms: Array) -> list[Array]:
    first = terms[..., :1].astype(np.longdouble)
    moved, count = terms - first, np.arange(1, terms.shape[-1] + 1)
    mean = np.cumsum(moved, -1) / count
    return [(first + mean).astype("f8"), (np.cumsum(moved**2, -1) / count - mean**2).astype("f8")]


def exponentials(terms: Array) -> list[Array]:
    """Each sum is worked out apart, since a logarithm beside 1e9 has few bits left."""
    tops = np.maximum.accumulate(terms, -1)
    sums, carried = np.empty(terms.shape), np.zeros(terms.shape[:-1])
    starts = np.flatnonzero(
        (np.diff(tops, prepend=-np.inf) > 0).reshape(-1, terms.shape[-1]).any(0)
    )
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        top, earlier = tops[..., start], tops[..., max(start - 1, 0)]
        added = np.cumsum(np.exp(terms[..., start:stop] - top[..., None]), -1)
        sums[..., start:stop] = (carried * np.exp(earlier - top))[..., None] + added
        carried = sums[..., start:stop][..., -1]
    return [tops + np.log(sums), tops, sums]


MOMENTS = Way('"moments"', lambda a, _: [a], moments, (np.nan, np.nan), ("_mean", "_var"))
LOGSUMEXP = Way(
    '"logsumexp"', lambda a, _: [a], exponentials, (-np.inf, -np.inf, 0), ("", "_max", "_sum")
)


def draw_term(random: Random, a: Value, b: Value, real: str) -> Value:
    def rounded(x: Array) -> Array:
        return x.astype(real)

    code, function = random.choice(
        [
            ("({0} * W(0.3))", lambda x, _: x * rounded(np.array(0.3))),
            ("({0} * W(0.7) + {1})", lambda x, y: x * rounded(np.array(0.7)) + y),
            ("({0} / 3 - {1} / 3)", lambda x, y: x / 3 - y / 3),
            ("({0} * {0} / (1 + fabs({0})) - {1})", lambda x, y: x * x / (1 + abs(x)) - y),
        ]
    )
    operands = (apply("W({})", rounded, value) for value in (a, b))
    return apply("{}", lambda x: x.astype("f8"), apply(code, function, *operands))


def add_rough(random: Random, script: Script, order: list[int]) -> None:
    if script.working_type not in ("float", "double"):
        return
    real, along = {"float": "f4", "double": "f8"}[script.working_type], script.along
    element = ELEMENTS[random.choice(["f32", "f32", "bf16"])]
    script.arguments += [
        Argument(name, "input", element, order, hard=True) for name in ("ha", "hb")
    ]
    term = draw_term(random, named("ha"), named("hb"), real)
    across = [d for d in order if d not in along]
    last = script.totals[-1] if along else None

    def add_total(way: Way, value: Value) -> None:
        assert last
        running = last.running and "inclusive"
        script.totals.append(Total("rough", way, [value], None, running, last.reverse, None))

    def add_output(value: Value, per_element: bool = False) -> None:
        dims = order if per_element or (last and last.running) else across
        name, error = f"h{len(script.body)}", 5e-6 if real == "f4" else 1e-12
        script.arguments.append(
            Argument(name, "output", ELEMENTS["f64"], dims, slack=1e-30, error=error)
        )
        script.body.append(Statement(name, value))

    size = apply("fabs({})", np.abs, term)
    kind = random.choice(["moments", "moments", "logsumexp", "max", "sum"]) if along else None
    if kind == "moments":
        add_total(MOMENTS, size)
        add_output(named("rough_mean"))
        add_output(named("rough_var"))
    elif kind == "sum":
        add_total(WAYS["sum"], size)
        add_output(named("rough"))
    elif kind:
        add_total(LOGSUMEXP if kind == "logsumexp" else WAYS["max"], term)
        top = named("rough_max" if kind == "logsumexp" else "rough")
        add_output(apply("{} - {}", np.subtract, term, top), per_element=True)
        add_output(named("rough_sum") if kind == "logsumexp" else top)
    else:
        add_output(term, per_element=True)
