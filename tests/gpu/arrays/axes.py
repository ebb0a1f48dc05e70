"""Holds the examples with totals along any dim, scans and stencils against PyTorch in f64.

Usage: axes.py TYPE EXAMPLE...
"""

import functools
import math
import sys

import torch
from common import EPS, SHAPES, agree, hostile, load, randn, run, views
from torch.nn import functional

IMAGES = [(2, 3, 2, 1), (3, 5, 7, 7), (8, 16, 7, 7), (4, 130, 5, 4), (33, 4, 56, 56)]
GRIDS = [(1, 1, 1), (2, 3, 5), (20, 33, 72), (70, 9, 131), (3, 200, 256)]
INTEGERS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
assert_close = functools.partial(torch.testing.assert_close, equal_nan=True, check_dtype=False)


def bits(arguments):
    return [a.view(INTEGERS[a.element_size()]) for a in arguments if torch.is_tensor(a)]


def assert_same_bits(some, others):
    assert all(torch.equal(a, b) for a, b in zip(bits(some), bits(others), strict=True))


def restore(arguments, saved):
    for target, source in zip(bits(arguments), bits(saved), strict=True):
        target.copy_(source)


def run_repeatedly(name, *arguments):
    before = [a.clone() for a in bits(arguments)]
    run(name, *arguments)
    after = [a.clone() for a in bits(arguments)]
    for _ in range(3):
        restore(arguments, before)
        run(name, *arguments)
        assert_same_bits(arguments, after)


def finite(x):
    return x.double().nan_to_num(0, 0, 0)


def check_column_sum(x, launch):
    s = randn(x.shape[1])
    launch("column_sum", x, s)
    agree(s, x.double().sum(0), 40 * finite(x).square().sum(0).sqrt())


def check_cumsum(x, launch):
    y = torch.empty_like(x)
    launch("cumsum", x, y)
    agree(y, x.double().cumsum(1), 40 * finite(x).square().cumsum(1).sqrt())


def check_argmax(x, launch):
    index = torch.full(x.shape[:1], -7, device=x.device)
    for values in (x, x.round(), torch.full_like(x, -torch.inf)):
        launch("argmax", values, index)
        assert torch.equal(index, values.double().argmax(1)), x.shape


def check_quantize_fp8(x, launch):
    x[4::10] = 0
    q = torch.empty(x.shape, dtype=torch.float8_e4m3fn, device=x.device)
    scale = randn(len(x), dtype=torch.float32)
    launch("quantize_fp8", x, q, scale)
    want = x.double().abs().amax(1).clamp(min=1e-12) / 448
    assert_close(scale.double(), want, rtol=1e-6, atol=0)
    # Half a step of a normal e4m3, and of a subnormal one.
    assert_close(q.float().double(), x.double() / want[:, None], rtol=2**-4, atol=1.01 * 2**-10)


def check_batchnorm(x, launch):
    w, b, mean, var = randn(4, x.shape[1], dtype=torch.float32)
    var.abs_()
    y, x64, want_var = torch.empty_like(x), x.double().contiguous(), var.double()
    # PyTorch's own running mean is NaN or infinite for an infinity, depending on where that lies.
    want_mean = 0.9 * mean.double() + 0.1 * x64.mean((0, 2, 3))
    want_mean[want_mean.isinf()] = torch.nan
    want = functional.batch_norm(
        x64, mean.double(), want_var, w.double(), b.double(), True, 0.1, EPS
    )
    launch("batchnorm", x, w, b, mean, var, 0.1, EPS, y)
    agree(y, want, 4 + 40 * (y.dtype == torch.float32))
    assert_close(mean.double(), want_mean, rtol=2e-4, atol=1e-5)
    assert_close(var.double(), want_var, rtol=2e-4, atol=1e-5)


def around(u):
    p, m = functional.pad(u[None, None], (1,) * 6, mode="replicate")[0, 0], slice(1, -1)
    return p[:-2, m, m] + p[2:, m, m] + p[m, :-2, m] + p[m, 2:, m] + p[m, m, :-2] + p[m, m, 2:]


def check_heat3d(u, launch):
    after, u64, sizes = torch.empty_like(u), u.double(), finite(u).abs()
    launch("heat3d", u, 0.125, after)
    agree(after, u64 + 0.125 * (around(u64) - 6 * u64), sizes + around(sizes))


def assert_share(mask, share):
    """Within some six deviations."""
    assert abs(mask.double().mean().item() - share) < 4 / math.sqrt(mask.numel()), share


def check_dropout(x, launch):
    """A draw depends on the seed and the index, and not on the values or the layout."""
    seed = torch.tensor(7, device=x.device).view(torch.uint64)
    ones = torch.ones(x.shape, dtype=x.dtype, device=x.device)
    mask, y = torch.empty_like(ones), torch.empty_like(x)
    launch("dropout", ones, seed, 0.25, mask)
    for p, kept in ((0.25, mask != 0), (0, ones != 0), (1, ones == 0)):
        launch("dropout", x, seed, p, y)
        agree(y, torch.where(kept, x.double() / (1 - p), 0), 0)


def check_dropout_draws():
    x, seed = randn(1000, 1024).abs() + 1, torch.tensor(7, device="cuda")
    y, direct = torch.empty_like(x), torch.empty_like(x)
    dropout = functools.partial(load("dropout"), x, seed.view(torch.uint64), 0.25)
    dropout(y)
    first, graph = y != 0, torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        dropout(y)
    for change in (1, 1, 2**32):
        seed += change
        graph.replay()
        dropout(direct)
        assert torch.equal(y, direct)
        kept = y != 0
        assert_share(kept, 0.75)
        for other in (first, kept.roll(1, 0), kept.roll(1, 1), first.roll(1), first.roll(-1)):
            assert_share(kept & other, 0.75**2)
        first = kept


def matrices():
    for shape in SHAPES:
        for x in views(*shape):
            yield x
            yield hostile(x)


def images():
    for n, c, h, w in IMAGES:
        for x in (
            randn(n, c, h, w),
            randn(n, h, w, c).permute(0, 3, 1, 2),
            randn(n, c, h, w + 3)[..., 1 : w + 1],
        ):
            yield x
            x[:, 0::5] = x[:, 0::5] * 100 + 1000
            x[-1, 1::5, -1, -1] = torch.nan
            x[0, 2::5, 0, 0] = -torch.inf
            yield x


def grids():
    for nz, ny, nx in GRIDS:
        for u in (
            randn(nz, ny, nx),
            randn(nz, ny + 1, nx + 3)[:, 1:, 1 : nx + 1],
            randn(nx, ny, nz).permute(2, 1, 0),
        ):
            yield u
            hostile(u[nz // 2])
            yield u


def columns():
    """With trouble in each row, and then in each column."""
    for x in matrices():
        yield x
        yield x.T


EXAMPLES = {
    "column_sum": (check_column_sum, columns),
    "batchnorm": (check_batchnorm, images),
    "argmax": (check_argmax, matrices),
    "cumsum": (check_cumsum, matrices),
    "quantize_fp8": (check_quantize_fp8, matrices),
    "dropout": (check_dropout, matrices),
    "heat3d": (check_heat3d, grids),
}

if __name__ == "__main__":
    torch.manual_seed(0)
    torch.backends.cudnn.enabled = False  # it is slow to load, and promises nothing of NaN
    for example in sys.argv[2:]:
        check, inputs = EXAMPLES[example]
        for array in inputs():
            check(array, run_repeatedly)
    if "dropout" in sys.argv:
        check_dropout_draws()
    print("all agree")
