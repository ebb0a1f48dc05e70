"""Triton kernels for the axis cases, each with a few configs."""

import functools

import torch
import triton
import triton.language as tl


@triton.jit
def column_sums(
    x,
    sums,
    ROWS: tl.constexpr,
    COLS: tl.constexpr,
    SHARE: tl.constexpr,
    TALL: tl.constexpr,
    WIDE: tl.constexpr,
):
    """Each SHARE rows become one."""
    col = tl.program_id(0) * WIDE + tl.arange(0, WIDE)
    total = tl.zeros((TALL, WIDE), tl.float32)
    for first in range(0, SHARE, TALL):
        row = tl.program_id(1) * SHARE + first + tl.arange(0, TALL)[:, None]
        live = (row < ROWS) & (col[None, :] < COLS)
        total += tl.load(x + row * COLS + col[None, :], live, 0.0).to(tl.float32)
    tl.store(sums + tl.program_id(1) * COLS + col, tl.sum(total, 0), col < COLS)


@triton.jit
def argmax_rows(x, index, COLS: tl.constexpr, BLOCK: tl.constexpr):
    best, at = tl.full((BLOCK,), float("-inf"), tl.float32), tl.zeros((BLOCK,), tl.int32)
    for first in range(0, COLS, BLOCK):
        col = first + tl.arange(0, BLOCK)
        v = tl.load(x + tl.program_id(0) * COLS + col, col < COLS, float("-inf")).to(tl.float32)
        at = tl.where(v > best, col, at)
        best = tl.maximum(v, best)
    tl.store(index + tl.program_id(0), tl.min(tl.where(best == tl.max(best), at, COLS)))


@triton.jit
def cumsum_rows(x, y, COLS: tl.constexpr, BLOCK: tl.constexpr):
    start, carry = tl.program_id(0) * COLS, tl.zeros((), tl.float32)
    for first in range(0, COLS, BLOCK):
        col = first + tl.arange(0, BLOCK)
        v = tl.load(x + start + col, col < COLS, 0.0)
        tl.store(y + start + col, carry + tl.cumsum(v, 0), col < COLS)
        carry += tl.sum(v)


@triton.jit
def star(
    x,
    y,
    ROWS: tl.constexpr,
    COLS: tl.constexpr,
    DEEP: tl.constexpr,
    TALL: tl.constexpr,
    WIDE: tl.constexpr,
):
    col = tl.program_id(0) * WIDE + tl.arange(0, WIDE)[None, :]
    row = tl.program_id(1) * TALL + tl.arange(0, TALL)[:, None]
    live, line, plane = (row < ROWS) & (col < COLS), COLS + 2, (ROWS + 2) * (COLS + 2)
    at = x + (tl.program_id(2) + DEEP) * plane + (row + 1) * line + col + 1
    v = tl.load(at - line, live) + tl.load(at + line, live)
    if DEEP:
        v += tl.load(at - plane, live) + tl.load(at + plane, live)
    v += tl.load(at - 1, live) + tl.load(at + 1, live) - (4 + 2 * DEEP) * tl.load(at, live)
    tl.store(y + (tl.program_id(2) * ROWS + row) * COLS + col, v, live)


def sum_columns(x, dtype, wide, programs, warps):
    """Into as many rows as make about that many programs."""
    rows, cols = x.shape
    wide = min(wide, triton.next_power_of_2(cols))
    tall, across = min(1024 * warps // wide, triton.next_power_of_2(rows)), triton.cdiv(cols, wide)
    share = triton.cdiv(rows, tall * triton.cdiv(programs, across)) * tall
    sums = x.new_empty((triton.cdiv(rows, share), cols), dtype=dtype)
    column_sums[across, len(sums)](x, sums, rows, cols, share, tall, wide, num_warps=warps)
    return sums


def column_sum_configs(case):
    def in_two_steps(wide, programs, warps, x):
        return sum_columns(sum_columns(x, torch.float32, wide, programs, warps), x.dtype, 16, 1, 4)

    def in_one_step(wide, warps, x):
        return sum_columns(x, x.dtype, wide, 1, warps)

    splits = ((64, 264, 8), (64, 1056, 4), (256, 528, 8), (256, 2112, 4))
    configs = [functools.partial(in_two_steps, *config) for config in splits]
    if case.shape[1] >= 512:
        configs += [functools.partial(in_one_step, *config) for config in ((8, 16), (32, 16))]
    return configs


def argmax_configs(case):
    rows, cols = case.shape

    def launch(block, warps, x):
        index = x.new_empty(rows, dtype=torch.int64)
        argmax_rows[(rows,)](x, index, cols, block, num_warps=warps)
        return index

    configs = ((2048, 4), (4096, 8), (8192, 16), (16384, 32))
    return [functools.partial(launch, *config) for config in configs]


def cumsum_configs(case):
    rows, cols = case.shape

    def launch(block, warps, x):
        y = torch.empty_like(x)
        cumsum_rows[(rows,)](x, y, cols, block, num_warps=warps)
        return y

    short, long = ((1024, 4), (4096, 8), (4096, 16)), ((4096, 16), (8192, 16), (16384, 32))
    return [functools.partial(launch, *config) for config in (short if cols <= 4096 else long)]


def star_configs(case):
    planes, rows, cols = (1, *case.shape)[-3:]

    def launch(tall, wide, warps, x):
        y = x.new_empty(case.shape)
        grid = (triton.cdiv(cols, wide), triton.cdiv(rows, tall), planes)
        star[grid](x, y, rows, cols, len(case.shape) - 2, tall, wide, num_warps=warps)
        return y

    configs = ((4, 128, 4), (8, 128, 4), (16, 128, 8), (4, 256, 8), (2, 512, 4))
    return [functools.partial(launch, *config) for config in configs]
