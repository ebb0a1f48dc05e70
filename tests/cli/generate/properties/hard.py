"""Data on which arithmetic goes wrong, although it is right on random values from -1 to 1."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from elements import Array

Shape = tuple[int, ...]
# From a generator, a shape whose last axis is the rows' own, and the largest magnitude allowed.
Kind = Callable[[np.random.Generator, Shape, float], Array]


def for_each_row(numbers: np.random.Generator, shape: Shape, choices: list[float]) -> Array:
    """Each choice in turn, with bits that are not round."""
    count = int(np.prod(shape[:-1]))
    picked = np.roll(np.resize(choices, count), numbers.integers(len(choices)))
    return (picked * numbers.uniform(0.6, 1, count)).reshape(*shape[:-1], 1) + np.zeros(shape)


def ordinary(numbers: np.random.Generator, shape: Shape, _: float) -> Array:
    return numbers.uniform(-4, 4, shape)


def equal(_: np.random.Generator, shape: Shape, __: float) -> Array:
    """Every array of one shape gets the same values."""
    return np.random.default_rng(0).uniform(1, 256, shape)


def flat(numbers: np.random.Generator, shape: Shape, largest: float) -> Array:
    return for_each_row(numbers, shape, [0.1, -1e4, 1e6, 0, -1e9, -largest])


def offset(numbers: np.random.Generator, shape: Shape, _: float) -> Array:
    return for_each_row(numbers, shape, [1e3, -1e4, 1e6]) + numbers.normal(size=shape)


def masked(numbers: np.random.Generator, shape: Shape, _: float) -> Array:
    """From none of a row to all of it."""
    hidden = numbers.random(shape) < for_each_row(numbers, shape, [0, 0.5, 1, 2])
    return np.where(hidden, -1e9, numbers.normal(size=shape))


def extreme(numbers: np.random.Generator, shape: Shape, largest: float) -> Array:
    scales = for_each_row(numbers, shape, [largest, 1 / largest, largest**0.5])
    values = scales * numbers.uniform(-1, 1, shape)
    return np.where(numbers.random(shape) < 0.1, numbers.choice([0, 1, -largest], shape), values)


KINDS: list[Kind] = [ordinary, equal, flat, offset, masked, extreme]
