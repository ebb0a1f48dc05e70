"""What the checks against PyTorch share. Their first operand is the arrays' type."""

import functools
import sys

import torch

import gridtune

DTYPE, SLACK = {"bf16": (torch.bfloat16, 1e-2), "f32": (torch.float32, 2e-5)}[sys.argv[1]]
SHAPES = [(1, 1), (5, 3), (33, 197), (64, 1024), (7, 5001), (3, 40000), (2, 300001), (0, 8)]
EPS = 1e-5
load = functools.cache(gridtune.load)


def randn(*shape, dtype=DTYPE):
    return torch.randn(shape, device="cuda").to(dtype)


def views(rows, cols):
    yield randn(rows, cols)
    yield randn(rows, cols + 9)[:, 1 : cols + 1]
    yield randn(cols, rows).T


def hostile(x):
    """Each row gets its own trouble."""
    x[0::5, ::2] = -torch.inf
    x[1::5] *= 3000
    x[2::5, -1] = torch.nan
    x[3::5, 1:] = -torch.inf
    return x


def agree(got, want, scale=None):
    """Within rounding of the largest value in its row, or of `scale`."""
    if scale is None and want.numel():
        scale = want.nan_to_num(0, 0, 0).abs().amax(-1, keepdim=True) if want.dim() > 1 else 1
    close = (got - want).abs() <= SLACK * (want.abs() + (0 if scale is None else scale / 4))
    close &= want.isfinite()
    assert (close | (got == want) | (got.isnan() & want.isnan())).all(), (got, want, got.shape)


def run(name, *arguments):
    load(name)(*arguments)
