"""What an answer at a shape that was not tuned loses against tuning at that very shape.

Usage: shapes.py FOLDER
"""

import random
import sys
from statistics import fmean

import torch
from array_cases import KINDS, Case, launcher, tune
from graphs import capture, race, train_length

import gridtune

# Eight lengths, each three times the last, at a few rows, some rows and many.
LENGTHS = [16, 50, 154, 478, 1482, 4594, 14242, 44150]
TUNED = [
    (min(max(elements // cols, least), 1 << 18), cols)
    for cols in LENGTHS
    for elements, least in ((0, 4), (1 << 20, 32), (1 << 24, 1))
]


def random_shapes(count):
    draw, shapes = random.Random(20261225), []
    while len(shapes) < count:
        shape = (round(2 ** draw.uniform(0, 18)), round(2 ** draw.uniform(4, 17)))
        shapes += [shape] if shape[0] * shape[1] <= 1 << 27 else []
    return shapes


def loss_at(case, kernels):
    sets = [case.make_inputs()]
    length = train_length(2 * sets[0][0].nbytes)
    sets += [case.make_inputs() for _ in range(min(length, (1 << 29) // sets[0][0].nbytes + 1) - 1)]
    answered, tuned = race(
        [capture([launcher(case, kernel)], sets, length) for kernel in kernels], length, 15
    )
    loss = answered / tuned - 1
    print(f"{case}: answered {answered:.2f} us, tuned there {tuned:.2f} us, {loss:+.1%}")
    return loss


def main(folder):
    databases = [f"{folder}/answered.db", f"{folder}/there.db"]
    for kind in ("softmax", "rms"):
        cases = [Case(kind, shape) for shape in random_shapes(20)]
        tune([Case(kind, shape) for shape in TUNED], "--db", databases[0])
        tune(cases, "--db", databases[1])
        kernels = [gridtune.load(KINDS[kind].name, db=db) for db in databases]
        with torch.cuda.stream(torch.cuda.Stream()):
            losses = [loss_at(case, kernels) for case in cases]
        print(f"{kind} at untuned shapes: {fmean(losses):.1%} slower, {max(losses):.1%} at worst")


if __name__ == "__main__":
    main(*sys.argv[1:])
