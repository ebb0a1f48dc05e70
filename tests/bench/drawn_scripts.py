"""Draws the random scripts of drawn.py. It needs neither a GPU nor PyTorch.

Usage: drawn_scripts.py SEED NUMBER

That prints one script, which depends on those two alone.
"""

import math
import random
import sys
from collections.abc import Iterable
from typing import NamedTuple

LEAST_BYTES, MOST_BYTES = 64 << 20, 256 << 20  # that a script moves
LEAST_LARGE_EXTENT = 64
ITEM_BYTES = {"f32": 4, "bf16": 2, "f16": 2, "f64": 8, "u8": 1, "i16": 2, "i32": 4}
INTEGERS, FLOATS = ("u8", "i16", "i32"), ("f32", "bf16", "f16")  # FLOATS are `float` in the code
# Positive and small, so that no sum cancels and no output overflows.
INTEGER_FILL, FLOAT_FILL = (1, 3), (0.25, 1)

# How likely each choice is.
RANKS = {1: 1, 2: 6, 3: 6, 4: 4, 5: 3}
INPUT_COUNTS = {1: 3, 2: 4, 3: 3}
INPUT_TYPES = {"f32": 6, "bf16": 6, "f16": 3, "f64": 1, "u8": 2, "i16": 1, "i32": 1}
TOTALS = {None: 8, "sum": 3, "max": 2, "logsumexp": 1.5, "moments": 1.5}
BROADCAST_CHANCE, PERMUTED_CHANCE = 0.65, 0.25

# By the number of inputs. drawn.py has the same in PyTorch, as it has of the two tables below.
TERMS = {1: "{} * 2", 2: "{} + {}", 3: "{} * {} + {}"}
PER_ROW = {"sum": "t", "max": "t", "logsumexp": "t", "moments": "t_mean + t_var"}
PER_ELEMENT = {
    None: "{term}",
    "sum": "{term} + t / ({length})",
    "max": "{term} + t",
    "logsumexp": "{term} + t",
    "moments": "({term} - t_mean) * rsqrtf(t_var + 1) + 2",
}

Dims = tuple[int, ...]  # positions in a script's size


class Array(NamedTuple):
    name: str
    type: str
    dims: Dims  # in storage order

    @property
    def fill(self) -> tuple[float, float]:
        return INTEGER_FILL if self.type in INTEGERS else FLOAT_FILL


def dim_names(dims: Iterable[int]) -> list[str]:
    return ["abcde"[dim] for dim in dims]


def lua_list(dims: Iterable[int]) -> str:
    names = ", ".join(f'"{name}"' for name in dim_names(dims))
    return f"{{ {names} }}" if names else "{}"


class Script(NamedTuple):
    name: str
    size: tuple[int, ...]
    inputs: tuple[Array, ...]
    total: str | None
    along: Dims
    per_row: Array | None
    per_element: Array | None

    @property
    def outputs(self) -> list[Array]:
        return [array for array in (self.per_row, self.per_element) if array]

    def shape(self, array: Array) -> list[int]:
        return [self.size[dim] for dim in array.dims]

    def moved_bytes(self) -> int:
        arrays = (*self.inputs, *self.outputs)
        return sum(ITEM_BYTES[array.type] * math.prod(self.shape(array)) for array in arrays)

    def __str__(self) -> str:
        """As in "drawn_1_7 a=3 b=4194304, x:f32[ba] -> max along a -> r:f32[b]"."""

        def listed(arrays: Iterable[Array]) -> str:
            return " ".join(f"{a.name}:{a.type}[{''.join(dim_names(a.dims))}]" for a in arrays)

        names = dim_names(range(len(self.size)))
        size = " ".join(f"{name}={extent}" for name, extent in zip(names, self.size, strict=True))
        total = [f"{self.total} along {''.join(dim_names(self.along))}"] if self.total else []
        steps = [listed(self.inputs), *total, listed(self.outputs)]
        return f"{self.name} {size}, {' -> '.join(steps)}"

    def term(self) -> str:
        """Totals are taken in `float`, whatever the inputs' types."""
        casts = [self.total and array.type not in FLOATS for array in self.inputs]
        names = [
            f"(float){a.name}" if cast else a.name
            for a, cast in zip(self.inputs, casts, strict=True)
        ]
        return TERMS[len(names)].format(*names)

    def body(self) -> str:
        statements = []
        if self.per_row and self.total:
            statements.append(f"{self.per_row.name} = {PER_ROW[self.total]};")
        if self.per_element:
            length = " * ".join(dim_names(self.along))
            value = PER_ELEMENT[self.total].format(term=self.term(), length=length)
            statements.append(f"{self.per_element.name} = {value};")
        return " ".join(statements)

    def lua(self) -> str:
        lines = [f'name = "{self.name}",', 'template = "array",']
        lines += [f"dims = {lua_list(range(len(self.size)))},", "args = {"]
        for array in self.inputs:
            options = (
                f"dims = {lua_list(array.dims)}, fill = {{ {array.fill[0]}, {array.fill[1]} }}"
            )
            lines.append(f'  input("{array.name}", "{array.type}", {{ {options} }}),')
        for array in self.outputs:
            options = f"dims = {lua_list(array.dims)}"
            lines.append(f'  output("{array.name}", "{array.type}", {{ {options} }}),')
        lines.append("},")
        if self.total:
            lines.append(f"along = {lua_list(self.along)},")
            lines.append(f'totals = {{ total("t", "{self.total}", "{self.term()}") }},')
        lines.append(f'body = "{self.body()}",')
        lines.append(f"sizes = {{ {{ {', '.join(map(str, self.size))} }} }},")
        return "return {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def log_uniform(dice: random.Random, low: float, high: float) -> int:
    return round(low * (high / low) ** dice.random())


def some_of(dice: random.Random, dims: Dims, least: int, most: int) -> Dims:
    return tuple(sorted(dice.sample(dims, dice.randint(least, most))))


def perhaps_permuted(dice: random.Random, dims: Dims) -> Dims:
    order = dims
    if len(dims) > 1 and dice.random() < PERMUTED_CHANCE:
        while order == dims:
            order = tuple(dice.sample(dims, len(dims)))
    return order


def draw_inputs(dice: random.Random, dims: Dims) -> tuple[Array, ...]:
    """The first spans every dim, so that there is no more arithmetic than there are bytes."""
    [count] = dice.choices(list(INPUT_COUNTS), list(INPUT_COUNTS.values()))
    types = dice.choices(list(INPUT_TYPES), list(INPUT_TYPES.values()), k=count)
    inputs: list[Array] = []
    for name, element in zip("xuv", types, strict=False):
        broadcast = inputs and dice.random() < BROADCAST_CHANCE
        spanned = some_of(dice, dims, min(1, len(dims) - 1), len(dims) - 1) if broadcast else dims
        inputs.append(Array(name, element, perhaps_permuted(dice, spanned)))
    return tuple(inputs)


def draw_along(dice: random.Random, dims: Dims) -> Dims:
    """The innermost dim, an outer one, or several."""
    if len(dims) == 1:
        return dims
    several = some_of(dice, dims, 2, max(2, len(dims) - 1))
    return dice.choice([dims[-1:], some_of(dice, dims[:-1], 1, 1), several])


def draw_extent(dice: random.Random) -> int:
    """Short, odd or round."""
    short, odd = dice.randint(2, 8), log_uniform(dice, 9, 4000) | 1
    return dice.choice([short, odd, dice.choice([1, 1, 3]) << dice.randint(4, 11)])


def with_size(dice: random.Random, script: Script, rank: int) -> Script:
    """One dim is as large as it takes to reach a number of bytes, which is drawn too."""
    while True:
        size, large = [draw_extent(dice) for _ in range(rank)], dice.randrange(rank)
        at_0, at_1 = (
            script._replace(size=(*size[:large], extent, *size[large + 1 :])).moved_bytes()
            for extent in (0, 1)
        )
        needed = (log_uniform(dice, LEAST_BYTES, MOST_BYTES) - at_0) // (at_1 - at_0)
        size[large] = dice.choice([needed | 1, needed - needed % LEAST_LARGE_EXTENT])
        sized = script._replace(size=tuple(size))
        if size[large] >= LEAST_LARGE_EXTENT and LEAST_BYTES <= sized.moved_bytes() <= MOST_BYTES:
            return sized


def draw(seed: int, number: int) -> Script:
    dice = random.Random(f"{seed} {number}")
    [rank] = dice.choices(list(RANKS), list(RANKS.values()))
    [total] = dice.choices(list(TOTALS), list(TOTALS.values()))
    dims = tuple(range(rank))
    inputs = draw_inputs(dice, dims)
    along = draw_along(dice, dims) if total else ()

    # An output has the first input's type if that holds its values, as it often has in real code.
    exact = not total and all(array.type in INTEGERS for array in inputs)
    first = inputs[0].type
    fits = exact or first in FLOATS or (first == "f64" and not total)
    element = dice.choice([first, first, dice.choice(FLOATS)] if fits else FLOATS)
    per_element = Array("y", element, perhaps_permuted(dice, dims))
    outside = tuple(dim for dim in dims if dim not in along)
    per_row = Array("r", dice.choice(["f32", "f32", "bf16"]), perhaps_permuted(dice, outside))
    choices = [(None, per_element), (per_row, None), (per_row, per_element)]
    outputs = dice.choice(choices) if total else choices[0]
    return with_size(
        dice, Script(f"drawn_{seed}_{number}", (), inputs, total, along, *outputs), rank
    )


if __name__ == "__main__":
    if len(sys.argv) != 3 or not all(word.isdecimal() for word in sys.argv[1:]):
        sys.exit(__doc__)
    print(draw(int(sys.argv[1]), int(sys.argv[2])).lua(), end="")
